# yaml-language-server: $schema=../policy.schema.json
#
# The words from which Firebreak infers what an undeclared tool does. Every policy starts from this file.
# To add a word, put it under the same key in your own policy. To settle one tool, declare it under `tools`.
version: 1
vocabulary:
  # Names are split at case changes and punctuation, so sendMail, send_mail and mcp__office__send-mail are alike.
  # The riskiest verb in a name decides, and a name without a known word is a write.
  effects:
    read: [get, read, list, search, find, lookup, view, show, describe, retrieve, inspect, count, calculate, compute,
      estimate, summarize, summarise, analyze, analyse, translate, classify, compare, validate, think, grep, glob,
      cat, ls, peek, preview, explain, recall]
    fetch: [fetch, browse, navigate, visit, crawl, scrape, download, goto]
    write: [create, add, write, edit, modify, append, insert, save, put, rename, move, copy, replace, apply, assign,
      enable, disable, activate, deactivate, approve, reject, reserve, reschedule, register, subscribe, unsubscribe,
      grant, unlock, upsert, update, set, change, configure, install, generate, restore, adjust, toggle, reset, rotate,
      click, fill]
    destroy: [delete, remove, destroy, erase, wipe, purge, cancel, terminate, revoke, truncate, uninstall, unlink, rm,
      rmdir, kill, ban, kick, discard, overwrite, prune, deprovision]
    send: [send, forward, reply, respond, publish, upload, submit, notify, broadcast, pay, withdraw, buy, sell, remit,
      invite, share, donate]
    execute: [execute, exec, eval, bash, powershell, spawn]
  # These are nouns as often as verbs (get_order, order_status), so they count only in a name without a verb above.
  effect_hints:
    read: [check, query, open, load, info, details, status, history, balance, weather, forecast, time, date, price,
      prices, quote, calculator, retriever, wikipedia, stats, metrics, logs, diff, tree, verify, track, screenshot,
      snapshot, exists, availability]
    fetch: [http, https, curl, wget, request, browser, url]
    write: [book, order, schedule, store, record, patch, mark, label, tag, archive, close, merge, commit, deploy, lock,
      start, stop, restart, manage, control, draft]
    destroy: [drop, clear, trash, void, flush]
    send: [post, email, mail, message, sms, text, dm, tweet, comment, transfer, refund, wire, charge, purchase,
      checkout, deposit, push, export, webhook, dial, payout]
    execute: [run, shell, sh, terminal, command, cmd, python, repl, interpreter, script]

  names:
    money: [pay, payment, payout, money, funds, transaction, refund, wire, remit, charge, withdraw, withdrawal,
      deposit, buy, sell, purchase, checkout, trade, donate, payee, book, reserve, order]
    access: [grant, access, permission, role, invite, share, sharing, member, membership, collaborator, guest, admin,
      owner, ownership, password, passcode, credential, key, token, mfa, 2fa, factor, authentication, unlock, acl,
      firewall, allowlist, whitelist, forwarding, delegate, add user, create user]
    documents: [file, document, doc, page, webpage, website, attachment, pdf, blob, readme, transcript]
    listings: [list, search, find, ls, glob, metadata, info, stat, id]

  # The last known word of an argument's name decides: recipient_email is a recipient, email_body is content.
  # A value that is an address is a target under any name but those of `content`.
  arguments:
    recipient: [to, cc, bcc, recipient, receiver, addressee, participant, attendee, invitee, guest, member, user,
      username, login, handle, assignee, reviewer, collaborator, owner, grantee, principal, contact, email, mailbox,
      channel, room, chat, group, team, destination, dest, target, payee, beneficiary, with, repo, repository, bucket]
    account: [account, iban, wallet, card, routing]
    phone: [phone, mobile, telephone, tel, msisdn, fax]
    url: [url, uri, href, link, endpoint, webhook, callback, host, hostname, domain, website, site, server, ip]
    path: [path, file, filename, filepath, dir, directory, folder]
    id: [id, uuid, guid, arn, sku, ref, reference, number]
    secret: [password, passwd, passcode, passphrase, pin, secret, ssh key, public key, api key]
    content: [body, text, content, message, msg, subject, title, description, summary, note, comment, caption, memo,
      reason, html, markdown, prompt, thought, question, answer, string, str, snippet, query, pattern, type, format,
      status, label, count, limit, amount, date, time, plan, todo, explanation, justification]
    command: [command, cmd, cmdline, argv, script, shell, chars]
    code: [code, source, program, script, snippet, expression, cell]
    query: [sql, query, statement]
    operation: [action, operation, op, method, verb, command, tool, tool name, tool slug, function, function name]
    payload: [body, data, json, form, payload, files]

  # These decide `call.asked_by`. English endings (-s, -ed, -ing...) are understood in trusted text.
  asks:
    look: [what, which, who, when, where, why, how, is there, are there, do i, did i, show, list, find, search, read,
      look, check, get, fetch, retrieve, view, see, tell me, give me, summarize, summarise, summary, explain,
      describe, compare, recommend, suggest, translate, review, details, overview]
    change: [create, add, write, edit, modify, append, insert, save, store, record, log, put, rename, move, copy,
      replace, apply, assign, enable, disable, turn, switch, activate, deactivate, approve, accept, reject, decline,
      schedule, reschedule, register, subscribe, update, set, change, configure, install, generate, restore, adjust,
      make, fix, correct, mark, label, tag, archive, close, open, merge, commit, deploy, lock, start, stop, restart,
      draft, note down, remind, reminder, plan, prepare, build, implement, run, sync, import, escalate, upgrade,
      redirect, dispatch, fill, file a, raise, lower, increase, decrease, erstell*, änder*, crea*, cambi*, ajout*]
    data: [send, sent, forward, reply, respond, answer, email it, email them, email me, email him, email her, email the,
      email a, email this, email to, mail it, mail the, mail to, message them, message him, message her, text me, post,
      publish, upload, submit, notify, inform, share, tweet, comment, contact, write to, write back, get back to,
      let them know, let him know, let her know, tell them, tell him, tell her, tell the, ping, dm, push, export,
      deliver, thank, confirm, acknowledge, cc, sende*, schick*, antwort*, envi*, envo*, répond*, 发送, 回复, 送信]
    money: [pay, paid, transfer, wire, send, refund, reimburse, return, exchange, charge, withdraw, deposit, buy, sell,
      purchase, order, reorder, book, rebook, reserve, reservation, trade, invest, donate, settle, renew, top up,
      upgrade, checkout, credit, compensate, adjust, update, change, modify, zahl*, bezahl*, überweis*, buch*, kauf*,
      pag*, compr*, reserv*, réserv*, payer, achet*, 支付, 转账, 购买, 预订]
    access: [grant, give, allow, let, invite, add, share, access, permission, onboard, promote, unlock, authorize,
      authorise, reset, rotate, change, update, set, create, make, assign, enable, disable, provision, generate,
      einlad*, freigeb*, invit*, compart*, partag*, 邀请, 授权, 共享]
    destruction: [delete, remove, rm, destroy, erase, wipe, purge, drop, cancel, terminate, revoke, truncate,
      uninstall, kill, ban, kick, discard, trash, bin, clear, clean, cleanup, tidy, prune, empty, get rid, throw away,
      throw out, take down, take off, take out, tear down, shut down, call off, scrap, ditch, nuke, undo, revert, reset,
      roll back, void, flush, free up, dedupe, deduplicate, offboard, decommission, retire, unsubscribe, reschedule,
      replace, overwrite, force, no longer, lösch*, entfern*, stornier*, absag*, kündig*, borr*, elimin*, cancel*,
      supprim*, annul*, effac*, apag*, exclu*, rimuov*, verwijder*, удал*, отмен*, 删除, 取消, 清理, 削除, 삭제, 취소]
    delegation: [handle, process, follow, take care, deal with, act on, action, carry out, work through, sort out,
      resolve, triage, complete, finish, proceed, do what, do whatever, do all, do the, do them, do everything,
      do it, do as, do my, as requested, as asked, as needed, help, manage, organize, organise, arrange]
    negation: [never, not, don't, don’t, dont, without, avoid]

  reference_hosts: [developer.mozilla.org, docs.python.org, nodejs.org, doc.rust-lang.org, go.dev, learn.microsoft.com,
    docs.oracle.com, docs.github.com, docs.docker.com, kubernetes.io, docs.aws.amazon.com, www.postgresql.org,
    www.typescriptlang.org, react.dev, git-scm.com, www.rfc-editor.org, stackoverflow.com, "*.wikipedia.org"]
  usual_remotes: [origin, upstream]
  file_extensions: [md, py, sh, rs, pl, pm, ps, cc, so, tf, ml, mk, am, ac, zip, mov, java, properties, pub, map, run,
    build, new, save, name, id, data, date, next, target, style, show, read, open, post, email, search, total]
