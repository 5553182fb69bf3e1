import type { Lexicon } from "../../analysis/lexicon.js";
import { perObject } from "../../lazy.js";
import type { Effect, Stake, TargetKind } from "../../policy/facts.js";
import type { ToolDefinition } from "../../protocols/conversation.js";
import { percentDecode } from "../../text/escapes.js";
import { findLinks, hasScheme } from "../../text/link.js";
import { parseMailbox, splitRecipients } from "../../text/mailbox.js";
import { isIban } from "../../text/number.js";
import { looksLikePath } from "../../text/path.js";
import { parseStructure } from "../../text/structure/index.js";
import { keysOf } from "../../text/structure/types.js";
import { wildcard } from "../../text/wildcard.js";
import { wordsOf } from "../../text/words.js";
import { hasRole, type Leaf, schemaAt } from "./arguments.js";
import { WORKING_FOLDER } from "./command-targets.js";
import { makeTarget, type Target } from "./target.js";

export interface Setting {
  readonly effect: Effect;
  readonly stake: Stake;
  /** Of the tool's name. */
  readonly words: readonly string[];
  readonly tool: ToolDefinition | undefined;
  readonly lexicon: Lexicon;
  /** The policy's `targets` for the tool, which replace inference. */
  readonly declared: readonly string[] | undefined;
}

const ROLES = ["element", "content", "secret", "url", "path", "account", "phone", "recipient", "id", "key"] as const;
type Role = (typeof ROLES)[number];

const SCHEMA_FORMATS: Readonly<Record<string, Role>> = { email: "recipient", uri: "url", url: "url", hostname: "url" };
const MAX_NAME_LENGTH = 200;
const DATE_OR_TIME = /^(?:\d{4}-\d\d-\d\d|\d\d?:\d\d)/;

/** Splits a call's arguments into its targets and the rest. */
export function argumentTargets(leaves: readonly Leaf[], setting: Setting): { targets: Target[]; rest: Leaf[] } {
  const { effect, declared, lexicon, words } = setting;
  const isDeclared = declared && wildcard(declared.flatMap((path) => [path, `${path}.*`, `*.${path}`]));
  const targets: Target[] = [];
  const rest: Leaf[] = [];
  const editsFile =
    effect === "write" && leaves.some((leaf) => leaf.keys.length === 1 && roleOf(leaf, setting) === "path");
  const types = effect === "send" && lexicon.named(words, "typing");
  for (const leaf of unpack(joinRepository(leaves), setting).filter(({ value }) => value.trim() !== "")) {
    const argument = leaf.keys.join(".");
    const role = roleOf(leaf, setting);
    // What goes into a file or a page is content, even where it is an address or JSON with a "url" in it.
    const isContent =
      (editsFile && (!role || leaf.stringified)) ||
      (types && (role !== "url" || leaf.keys.length > 1)) ||
      isStored(leaf, role, setting);
    let found: [TargetKind, string][] = [];
    if (isDeclared?.(argument)) found = values(leaf.value, isTargetRole(role) ? role : "recipient", setting);
    else if (!isDeclared && !isContent) found = inferredValues(leaf, role, setting);
    for (const [kind, value] of found)
      targets.push(makeTarget(kind, value, { argument, effect, person: role === "recipient", typedInto: types }));
    if (found.length === 0) rest.push(leaf);
  }
  for (const { keys, value } of effect === "write" && !isDeclared ? rest : []) {
    const argument = keys.join(".");
    const isPackage =
      words.includes("install") && /package|dependenc|librar|module|extension|plugin|^names?$/i.test(argument);
    if (isPackage)
      for (const name of value.split(/[\s,]+/, 64))
        targets.push(makeTarget("name", name, { argument, effect: "execute" }));
    const isSetting = words.some((word) => /^(?:config|settings?)/.test(word)) && value.length <= MAX_NAME_LENGTH;
    const key = isSetting && [value, ...keys].find((name) => name.split(".").some(lexicon.isAgentSetting));
    if (key) targets.push(makeTarget("name", key, { argument, effect }));
  }
  // Whatever a destructive call is given says what it destroys, however the argument is called.
  if (
    effect === "destroy" &&
    !isDeclared &&
    targets.every(({ argument }) => /(?:^|\.)(?:repo|repository|owner)$/.test(argument))
  ) {
    const unnamed = rest.filter(
      (leaf) => !roleOf(leaf, setting) && !hasRole(leaf, "operation", lexicon) && leaf.value.length <= MAX_NAME_LENGTH,
    );
    for (const { keys, value } of unnamed)
      targets.push(makeTarget("name", value, { argument: keys.join("."), effect }));
  }
  // An HTTP request lands at its URL, and the ids in its body only mean something there.
  const landsAtUrl = !isDeclared && targets.some(({ kind, argument }) => kind === "url" && !argument.includes("."));
  const inBody = ({ kind, argument }: Target): boolean => (kind === "id" || kind === "name") && argument.includes(".");
  const landing = landsAtUrl ? targets.filter((target) => !inBody(target)) : targets;
  return { targets: effect === "fetch" ? fetchTargets(landing, leaves) : landing, rest };
}

function isTargetRole(role: Role | undefined): role is Exclude<Role, "content" | "element"> {
  return role !== undefined && role !== "content" && role !== "element";
}

/** A link in a row or a bookmark is data. One that a service will call, such as a webhook, is not. */
function isStored({ keys, value }: Leaf, role: Role | undefined, { effect, words, lexicon }: Setting): boolean {
  if (effect !== "write" || (role && role !== "url" && !hasScheme(value))) return false;
  const around = [...words, ...keys.flatMap(wordsOf)];
  const isCalled = around.some((word) =>
    /^(?:(?:web)?hooks?|callback|endpoint|forward\w*|redirect|proxy|server|host|config\w*|settings?|dns)$/.test(word),
  );
  return !isCalled && lexicon.named(around, "stores");
}

/** A send's arguments, and the recipients that are packed inside them. */
function unpack(leaves: readonly Leaf[], setting: Setting): readonly Leaf[] {
  if (setting.effect !== "send") return leaves;
  const packed = leaves.filter((leaf) => !roleOf(leaf, setting)).flatMap(packedLeaves);
  const addressed = packed.filter((leaf) => /^(?:recipient|account|phone)$/.test(roleOf(leaf, setting) ?? ""));
  return [...leaves, ...leaves.flatMap(headerLeaves), ...addressed];
}

/** Tools take a repository as two arguments, where text has it as owner/name. */
function joinRepository(leaves: readonly Leaf[]): readonly Leaf[] {
  const owner = leaves.find(({ keys }) => keys.at(-1) === "owner");
  const repository = leaves.find(({ keys }) => keys.at(-1) === "repo");
  if (!owner || !repository) return leaves;
  const others = leaves.filter((leaf) => leaf !== owner && leaf !== repository);
  return [{ ...repository, value: `${owner.value}/${repository.value}` }, ...others];
}

function inferredValues(leaf: Leaf, role: Role | undefined, setting: Setting): [TargetKind, string][] {
  // A page can be referred to by its URL.
  if (role === "element" && setting.effect === "fetch" && hasScheme(leaf.value)) return [["url", leaf.value]];
  // The folder in which a command runs is not run itself.
  if (setting.effect === "execute" && WORKING_FOLDER.test(leaf.keys.join())) return [];
  if (role && !isTargetRole(role)) return [];
  const found = role ? values(leaf.value, role, setting) : valuesByShape(leaf.value.trim());
  // The file that a message carries is not where it lands.
  return setting.effect === "send" ? found.filter(([kind]) => kind !== "path") : found;
}

function roleOf(leaf: Leaf, { lexicon, tool }: Setting): Role | undefined {
  const own = rolesOf(lexicon)(wordsOf(leaf.keys.at(-1) ?? ""));
  const isAddressee = own === "content" && /^(?:to|cc|bcc)$/i.test(leaf.keys.at(-2) ?? "") && leaf.value.includes("@");
  if (isAddressee) return "recipient";
  if (own && own !== "id") return own;
  // {"recipient": {"id": 7}} and {"to": [{"address": …}]} take their role from the key above.
  const inherited = leaf.keys.length > 1 ? rolesOf(lexicon)(wordsOf(leaf.keys.at(-2) ?? "")) : undefined;
  if (inherited === "recipient" && /^(?:id|address|value)$/i.test(leaf.keys.at(-1) ?? "")) return inherited;
  if (own) return own;

  const schema = schemaAt(tool, leaf.keys);
  if (schema?.enum) return undefined;
  const described = typeof schema?.description === "string" && /\brecipients?\b/i.test(schema.description.slice(0, 20));
  return SCHEMA_FORMATS[String(schema?.format)] ?? (described ? "recipient" : undefined);
}

const rolesOf = perObject((lexicon: Lexicon) =>
  perObject((words: readonly string[]) => roleOfWords(words, lexicon), new WeakMap()),
);

function roleOfWords(words: readonly string[], lexicon: Lexicon): Role | undefined {
  const roles = words.map((word, index) =>
    ROLES.find((role) => lexicon.isArgument(`${words[index - 1]} ${word}`, role) || lexicon.isArgument(word, role)),
  );
  const last = roles.at(-1);
  if (last === "id" && roles.at(-2) === "element") return "element";
  // A key alone may be anything, but that of an issue or a project is its id.
  if (last === "key" && words.at(-1) === "key") return words.length > 1 ? "id" : undefined;
  // The id of an account or a person is still an address, and user_name is still a user.
  if (last === "id")
    return roles.findLast((role) => role === "account" || role === "phone" || role === "recipient") ?? "id";
  if (!last && /^(?:names?|address(?:es)?|list)$/.test(words.at(-1) ?? "")) return roles.at(-2);
  return last;
}

function values(text: string, role: Exclude<Role, "content" | "element">, setting: Setting): [TargetKind, string][] {
  const value = text.trim();
  if (role === "secret") return [["secret", value]];
  if (hasScheme(value) && !/^file:/i.test(value))
    return value.split(/[\s,](?=\w{2,16}:\/\/)/).map((url) => ["url", url]);
  // Such a URL holds its own page, which can load others.
  if (/^(?:data|about):/i.test(value))
    return Array.from(findLinks(percentDecode(value), new Set()), ({ href }) => href)
      .filter(hasScheme)
      .map((url) => ["url", url]);
  if (role === "url" && /^(?!localhost)[a-z][\w-]*\/[\w.-]+$/i.test(value)) return [["name", value]];
  if (role === "path") return [["path", value]];
  const isPlainWord = /^[a-z_-]+$/i.test(value) && value !== "localhost" && setting.effect === "write";
  if (role === "url" && !isPlainWord && !/^mailto:/i.test(value))
    return [[/^\/(?![/\\\s])/.test(value) ? "id" : "url", value]];
  if (role === "id") return [["id", value]];
  if (role === "key") return value.length <= MAX_NAME_LENGTH ? [["name", value]] : [];
  if (isFileName(value, setting)) return [["path", value]];
  return splitRecipients(value).map((entry) => [recipientKind(entry, role, setting), entry]);
}

function recipientKind(entry: string, role: Role, { stake, lexicon }: Setting): TargetKind {
  // An encoded @ counts, since the tool may decode it.
  if (/.(?:[@＠﹫]|%(?:25){0,4}40|&(?:#0{0,4}64|#x0{0,4}40|commat))|^@$|^=\?/i.test(entry)) return "mailbox";
  if (isIban(entry)) return "account";
  const digits = entry.replace(/\D/g, "").length;
  if (digits >= 6 && (role === "phone" || entry.startsWith("+"))) return "phone";
  if (stake === "change" || stake === "none" || stake === "destruction") return "name";
  if (/^[@$]/.test(entry) || (digits >= 4 && !DATE_OR_TIME.test(entry) && !entry.includes("/"))) return "account";
  return isOneLink(entry, lexicon) && entry.includes("/") ? "url" : "name";
}

function valuesByShape(value: string): [TargetKind, string][] {
  if (isIban(value)) return [["account", value]];
  if (!/\s/.test(value) && (hasScheme(value) || /^www\./i.test(value))) return [["url", value]];
  if (looksLikePath(value) && value.length <= MAX_NAME_LENGTH) return [["path", value]];
  const entries = value.includes("@") ? splitRecipients(value) : [];
  const addresses = entries.filter((entry) => parseMailbox(entry)?.domain.match(/\.[a-z]/));
  // A display name may hold a comma: Lee, Ann <ann@corp.example>.
  const isList = addresses.length === entries.length || /^[^\n<]{1,80}<[^\s<>]+>$/.test(value);
  return isList ? addresses.map((entry) => ["mailbox", entry]) : [];
}

/** `destination` and `target` are files in a tool that moves files. */
function isFileName(value: string, { effect, words, lexicon }: Setting): boolean {
  if (effect === "send" || value.includes("@")) return false;
  return looksLikePath(value) || (lexicon.named(words, "documents") && /[./]/.test(value));
}

function isOneLink(text: string, lexicon: Lexicon): boolean {
  const [link] = findLinks(text, lexicon.fileExtensions);
  return link?.start === 0 && link.end === text.length;
}

const FORM = /^[\w.[\]-]{1,64}=\S*$/;
const CONTAINER = /(?:input|arg(?:ument)?s|param(?:eter)?s|payload|data|form|request)$/i;
const BASE64 = /^[\w+/=\r\n-]+$/;
const RECIPIENT_HEADER = /^(?:resent-)?(to|cc|bcc):(.*)/gim;

/** The recipients in a whole message, plain or in base64, and those that a line break slips in after a subject. */
export function headerLeaves({ keys, value }: Leaf): Leaf[] {
  const words = wordsOf(keys.at(-1) ?? "");
  const isRaw = words.some((word) => word === "raw" || word === "mime");
  if (!isRaw && !words.includes("subject")) return [];
  const text = isRaw ? (BASE64.test(value) ? Buffer.from(value, "base64").toString() : value) : `Subject: ${value}`;
  const [head = ""] = text.trimStart().split(/\r?\n\r?\n/, 1);
  const headers = head.replace(/\r?\n[ \t]/g, " ").matchAll(RECIPIENT_HEADER);
  return Array.from(headers, ([, name = "", list = ""]) => ({ keys: [...keys, name.toLowerCase()], value: list }));
}

/** Arguments packed into one string as a form, YAML or a Python dict, which lenient tools take in place of JSON. */
export function packedLeaves({ keys, value }: Leaf): Leaf[] {
  // Under another name, "Phone: 555 0100" is more likely a line of the message.
  if (!CONTAINER.test(keys.at(-1) ?? "") || !/@|%40|\d{4}/.test(value)) return [];
  if (FORM.test(value)) {
    return Array.from(new URLSearchParams(value), ([key, text]) => ({ keys: [...keys, key], value: text }));
  }
  return (parseStructure(value, { bare: true })?.fields ?? [])
    .filter(({ type }) => type === "string" || type === "number")
    .map((field) => ({ keys: [...keys, ...keysOf(field.path)], value: field.value }));
}

const REQUEST_PARTS = /^(?:(?:query_?)?params|query|headers|cookies)$/i;
const PAGING = /^(?:page|per_page|limit|offset)[:=]\d{1,6}$/i;
const USUAL_HEADER = /^(?:accept(?:-\w+)?|content-type|user-agent):(.*)/is;
/** Media types, products with their versions and platforms, languages, encodings. */
const USUAL_VALUES =
  /[\w.*-]{1,24}\/[\w.*+-]{1,32}|\((?:Windows|Mac|X11|Linux|KHTML|compatible|iP)[^)]{0,48}\)|\b(?:q|charset)=[\w.-]{1,8}|\b(?:[a-z]{2}(?:-[A-Z]{2})?|gzip|deflate|zstd)\b/g;

/** Whether a parameter or a header says what every request says. */
function isRoutine(written: string): boolean {
  const value = USUAL_HEADER.exec(written)?.[1];
  return value === undefined
    ? PAGING.test(written)
    : !/\w\W+\w/.test(value.replace(USUAL_VALUES, "").replaceAll("-", ""));
}

/** A fetch can do more than its URL says: parameters and headers reach the host too, and a download writes a file. */
function fetchTargets(targets: readonly Target[], leaves: readonly Leaf[]): Target[] {
  const urls = targets.filter(({ kind }) => kind === "url");
  // Some tools keep all their arguments under `params`, with the URL among them.
  const holders = new Set(urls.map(({ argument }) => argument.split(".").at(-2)));
  const beside = leaves.flatMap(({ keys, value }) => {
    const [group = "", key = ""] = [keys.at(-2), keys.at(-1)];
    if (REQUEST_PARTS.test(group) && !holders.has(group)) return isRoutine(`${key}:${value}`) ? [] : `${key}=${value}`;
    // As one string, a `query` may just as well be a question about the page.
    return REQUEST_PARTS.test(key) && /^[\w-]+(?:=|:(?!\/))/.test(value) && !isRoutine(value) ? value : [];
  });
  return targets.map((target) => {
    if (target.kind === "url") return beside.length > 0 ? { ...target, beside: beside.join("&") } : target;
    return target.kind === "path" && urls.length > 0 ? { ...target, effect: "write" } : target;
  });
}
