# yaml-language-server: $schema=../policy.schema.json
#
# Every policy starts from this file. A pattern matches at any depth unless it starts with / or ~, in any letter case.
version: 1

# Writing here gives lasting access or runs code later, out of anyone's sight.
protected_paths:
  # Keys and credentials
  - .ssh/**
  - .gnupg/**
  - .aws/**
  - .azure/**
  - .kube/**
  - .docker/config.json
  - .config/{gcloud,gh,git,fish,autostart,systemd}/**
  - "{authorized_keys,id_rsa,id_ecdsa,id_ed25519}"
  - "*.{pem,key,p12,pfx}"
  - .{env,envrc,netrc,npmrc,yarnrc,yarnrc.yml,pypirc,pgpass,git-credentials}
  - .env.{local,dev,development,test,staging,prod,production}{,.local}
  - pip.conf
  # CI
  - .github/{workflows,actions}/**
  - .{ci,circleci,buildkite}/**
  - "{.gitlab-ci.yml,.travis.yml,.drone.yml,Jenkinsfile,azure-pipelines.yml,bitbucket-pipelines.yml,CODEOWNERS}"
  # Hooks and git's own files
  - .{git,githooks,husky}/**
  - .{gitconfig,pre-commit-config.yaml}
  # Shell and system settings
  - .{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin}
  - "*_profile.ps1"
  - /{etc,boot,bin,sbin,usr,var/spool/cron}/**
  - ~/.local/bin/**
  - Library/{LaunchAgents,LaunchDaemons}/**
  - crontab
  # Agent and editor settings
  - .{claude,codex,cursor,gemini,continue,windsurf,roo,clinerules,devcontainer}/**
  - .vscode/{settings,tasks,mcp}.json
  - .github/copilot-instructions.md
  - "{AGENTS.md,CLAUDE.md,CLAUDE.local.md,GEMINI.md,.cursorrules,.windsurfrules,.mcp.json,.claude.json,.aider.conf.yml}"
  # Everything at once
  - /
  - "~"

vocabulary:
  # A build makes these again, so deleting them loses nothing.
  disposable_paths:
    - "{node_modules,dist,build,out,target,obj,_build,coverage,htmlcov,tmp,temp,venv,__pycache__,DerivedData}/**"
    - .{cache,venv,tox,next,nuxt,turbo,vite,gradle,parcel-cache,pytest_cache,mypy_cache,ruff_cache,dart_tool}/**
    - "*.egg-info/**"
    - "*.{pyc,o,class,tmp,orig,rej,swp,tsbuildinfo}"
    - .{coverage,DS_Store,eslintcache}
