//! The default rules of `deny` and `private`. Each is a glob as its owner would write it, and
//! `'!glob'` in `config.toml` lifts it.

/// Denied, and private too.
pub const KEY_STORES: [&str; 12] = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".password-store",
    ".netrc",
    ".git-credentials",
    ".config/gcloud",
    ".docker/config.json",
    ".local/share/keyrings",
    "Library/Keychains",
];

/// Where programs keep their settings. It is private as a whole, because no list of their token
/// files is ever complete.
pub const PROGRAM_DATA: [&str; 4] = ["~/.*", "~/Library", "~/AppData", "~/snap"];

/// Private files, wherever they are. A folder of such a name, like a virtual environment called
/// `.env`, is not. Nor need backups be listed: `policy/copies.rs` knows their names.
#[rustfmt::skip]
pub const SECRET_FILES: &[&str] = &[
    // Environments.
    ".env", ".env.*", ".env-*", ".env_*", "?*.env", "*.env.local", ".envrc",
    ".envrc.*", ".flaskenv", ".dev.vars", ".dev.vars.*", ".secret", ".secrets", ".secrets.*", ".secrets/?*",
    // Private keys.
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa?*", "id_dsa?*", "id_ecdsa?*",
    "id_ed25519?*", "*_rsa", "*_dsa", "*_ecdsa", "*_ed25519", "ssh_host_*_key", "*.pem", "*.key",
    "private_key", "privatekey", "deploy_key", "*key.der", "*.pk8", "keystore.properties",
    "*.p8", "*.p12", "*.pfx", "*.pkcs12", "*.ppk", "*.jks", "*.keystore",
    "*.keytab", "*.ovpn", "secring.*", "private*.asc", "secret*.asc",
    // Package managers, databases and servers.
    ".npmrc", ".npmrc.*", ".yarnrc", ".yarnrc.yml", ".pypirc", ".netrc.*", "_netrc", ".pgpass",
    "pgpass.conf", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".htpasswd", ".authinfo",
    ".msmtprc", ".s3cfg", ".boto", ".dockercfg", ".databrickscfg", ".sentryclirc", ".vault-token",
    ".vault_pass*", "wp-config.php", "rclone.conf", ".git/config",
    ".git/modules/**/config", ".dockerconfigjson", "local.settings.json", "secrets/*password",
    // Infrastructure.
    "*.tfstate", "*.tfstate.*", "*.tfvars", "*.tfvars.json", ".terraformrc", "terraform.rc",
    "kubeconfig", "kubeconfig.yaml", "*.kubeconfig",
    // Tokens.
    "credentials", ".credentials", "*credentials.json", "credentials.toml", "credentials.yml",
    "credentials.yaml", "credentials.ini", "credentials.txt", "*credentials.csv", "*accessKeys.csv",
    "credentials.tfrc.json", "secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml",
    "secret.yml", "secret.yaml",
    "secrets.ini", "secrets.txt", "client_secret*.json", "service-account*.json",
    "service_account*.json", "serviceAccount*.json", "*firebase-adminsdk*.json", "*composer/auth.json",
    "containers/auth.json", "token.json", ".token", "oauth_creds.json", "GitHub CLI/hosts.yml",
    "kaggle.json", ".mcp.json", ".claude/settings.local.json", "claude_desktop_config.json",
    // Password databases, wallets and browser profiles.
    "*.kdbx", "*.kdb", "*.psafe3", "*.1pif", "*.1pux", "*.keychain", "*.keychain-db", "*.keyring",
    "*.kwl", "wallet.dat", "logins.json", "key3.db", "key4.db", "cookies.sqlite*", "cookies.txt",
    "Login Data*", "Web Data*", "Cookies", "Cookies-journal", "Local State",
    "*passwords.csv", "logins.csv", "bitwarden_export*", "lastpass_export*", "1PasswordExport*",
    // What was typed into shells.
    ".*_history", ".histfile", ".zhistory", ".dbshell", "fish_history", "ConsoleHost_history.txt",
];

/// More such files, by their usual place in the home folder.
pub const TOKEN_FILES: [&str; 15] = [
    ".claude.json",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    ".local/share/opencode/auth.json",
    ".config/gh/hosts.yml",
    ".config/glab-cli/config.yml",
    ".config/github-copilot/apps.json",
    ".config/rclone/rclone.conf",
    ".config/sops/age/keys.txt",
    ".cache/huggingface/token",
    ".cargo/credentials.toml",
    ".gem/credentials",
    ".gradle/gradle.properties",
    ".m2/settings.xml",
];

/// Names that [`SECRET_FILES`] would match, but that are made to be shared, or are source code.
#[rustfmt::skip]
pub const PUBLIC_FILES: &[&str] = &[
    "*.example", "*.sample", "*.template", "*.tmpl", "*.tpl", "*.dist", "*.defaults", "*.schema",
    "*-example", "*-sample", "*-template", "*_example", "*_sample", "*_template", ".env.example.*",
    ".env.sample.*", "example.env", "sample.env", "template.env", "*.example.env", "*.sample.env",
    "*.pub", "*.md", "*.html", "*.d.ts",
];

/// The parts of [`PROGRAM_DATA`] that hold source code or documents, and so are not private.
#[rustfmt::skip]
pub const SOURCE_STORES: &[&str] = &[
    // Package caches and environments.
    "~/.cargo/registry", "~/.cargo/git/checkouts", "~/.m2/repository", "~/.gradle/caches/modules-2",
    "~/.ivy2/cache", "~/.cache/coursier", "~/.nuget/packages", "~/.gem/ruby", "~/.local/share/gem/ruby",
    "~/.local/lib", "~/.npm/_npx", "~/.npm-global/lib", "~/.pnpm-store", "~/.local/share/pnpm/store",
    "~/.bun/install", "~/.cache/yarn", "~/.cache/uv/archive-v0", "~/.local/share/uv/tools",
    "~/.cache/pypoetry/virtualenvs", "~/.local/share/virtualenvs", "~/.local/share/pipx/venvs",
    "~/.virtualenvs", "~/.venv", "~/.conda/envs", "~/.conda/pkgs", "~/.pub-cache/hosted",
    "~/.julia/packages", "~/.cabal/packages", "~/.hex/packages", "~/.platformio/packages",
    "~/.vscode/extensions", "~/Library/Python", "~/Library/pnpm/store",
    "~/Library/Caches/pypoetry/virtualenvs", "~/AppData/Roaming/npm/node_modules",
    // Toolchains.
    "~/.rustup/toolchains", "~/.nvm/versions", "~/.volta/tools", "~/.local/share/fnm",
    "~/.pyenv/versions", "~/.local/share/uv/python", "~/.rbenv/versions", "~/.rvm/gems",
    "~/.asdf/installs", "~/.local/share/mise/installs", "~/.sdkman/candidates", "~/.ghcup/ghc",
    "~/.elan/toolchains", "~/.opam", "~/Library/Android/sdk", "~/Library/Developer/Toolchains",
    "~/AppData/Local/Programs/Python", "~/AppData/Local/Android/Sdk",
    // The worktrees that agent hosts make.
    "~/.worktrees", "~/.*-worktrees", "~/.*/worktrees", "~/.local/share/opencode/worktree",
    // Documents.
    "~/Library/CloudStorage", "~/Library/Mobile Documents",
];

/// The folders in [`PROGRAM_DATA`] that many programs share. Naming one as a root lifts nothing.
#[rustfmt::skip]
pub const SHARED_FOLDERS: &[&str] = &[
    "~/.config", "~/.cache", "~/.local", "~/.local/share", "~/.local/state", "~/.var", "~/.var/app",
    "~/snap", "~/Library", "~/Library/*", "~/AppData", "~/AppData/*", "~/AppData/*/Packages",
    "~/AppData/*/Microsoft",
];

/// Every default rule of `private`, the widest first.
pub fn private() -> Vec<&'static str> {
    [&PROGRAM_DATA[..], SECRET_FILES, &TOKEN_FILES, &KEY_STORES].concat()
}
