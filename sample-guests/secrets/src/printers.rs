//! The commands that print a secret.

use hookwell_shell::leaks;
use hookwell_shell::spelling;
use hookwell_shell::word::{SECRET, is_in};

/// Each entry is a program and its subcommands. After `+` come options of which it needs one, and after `-` those with
/// which it prints nothing secret. `|` separates alternatives, and a final `*` stands for any ending.
const PRINTERS: &[&str] = &[
    "gh auth token",
    "gh auth status + -t|--show-token",
    "gh config get oauth_token",
    "glab auth status + -t|--show-token",
    "glab config get token",
    "git credential|credential-* fill|get",
    "git-credential-*|docker-credential-* get",
    "pass|gopass show|cat|otp - -c|--clip",
    "op read - -o|--out-file",
    "op item get + --reveal|--otp|--field*|--format*",
    "op document get - -o|--out-file",
    "op inject - -o|--out-file",
    "bw get password|item|notes|totp",
    "bw list items",
    "bw|bws unlock|export|secret",
    "rbw get",
    "lpass show|export - -c|--clip",
    "keepassxc-cli show + -s|--show-protected|-a|--attributes",
    "security find-generic-password|find-internet-password + -w*|-g*",
    "security dump-keychain + -d",
    "secret-tool lookup|search",
    "keyring get",
    "vault|bao kv get",
    "vault|bao read",
    "vault|bao print|token token|create",
    "doppler secrets get|download",
    "infisical secrets get",
    "infisical export",
    "sops + -d|--decrypt - -i|--in-place|--output*",
    "sops decrypt - -i|--in-place|--output*",
    "ansible-vault view",
    "rails credentials:show",
    "gpg + --export-secret-keys|--export-secret-subkeys - -o|--output",
    "aws configure get aws_secret_access_key|aws_session_token",
    "aws configure export-credentials",
    "aws secretsmanager get-secret-value|batch-get-secret-value",
    "aws ssm get-parameter* + --with-decryption",
    "aws ecr|ecr-public|codeartifact|eks get-login*|get-authorization-token|get-token",
    "aws sts get-session-token|assume-role*",
    "aws iam create-access-key",
    "gcloud auth print-*",
    "gcloud auth application-default print-*",
    "gcloud secrets versions access - --out-file*",
    "az account get-access-token",
    "az keyvault secret show",
    "az storage account keys list",
    "kubectl|oc get secret|secrets|secret/* + yaml|json|-oyaml|-ojson*|-o=*|--output=*|jsonpath*|go-template*",
    "kubectl|oc config view + --raw",
    "kubectl create token",
    "oc whoami + -t|--show-token",
    "heroku auth:token",
    "fly|flyctl auth token",
];
/// With no subcommand, these list every secret.
const LISTERS: &[&str] =
    &["doppler secrets - --only-names", "infisical secrets", "heroku config", "railway variables - --set*"];
/// `pass NAME` shows it, unless that is one of these.
const PASS_VERBS: &str = "init ls list find search grep insert add edit generate rm remove delete mv rename cp copy git \
                          help version show otp sync";
/// Options that may come before a subcommand, and take a value.
const WITH_VALUES: &str = "-C -c -n --namespace --context --profile --region --project --account -a --app -p --config";

/// Whether a line with these words may run one, which spares most lines a walk.
pub(crate) fn is_named<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let firsts = PRINTERS.iter().chain(LISTERS).filter_map(|entry| entry.split(' ').next());
    // Every other line runs git.
    let programs: Vec<_> = firsts.flat_map(|first| first.split('|')).filter(|it| *it != "git").collect();
    words.map(spelling::folded).any(|word| programs.contains(&&*word) || word.contains("credential"))
}

/// The command's name for a message and the stand-in for its output, if it prints a secret.
pub(crate) fn output(argv: &[String]) -> Option<(String, String)> {
    let (program, args) = argv.split_first().filter(|(_, args)| !args.iter().any(|arg| arg == "--help"))?;
    let is_operand =
        |&(at, arg): &(usize, &String)| !arg.starts_with('-') && (at == 0 || !is_in(&args[at - 1], WITH_VALUES));
    let operands = args.iter().enumerate().filter(is_operand).map(|(_, arg)| arg.as_str());
    let program = spelling::program(program);
    let mut words: Vec<_> = [&*program].into_iter().chain(operands).collect();
    if matches!(words[..], ["pass" | "gopass", name] if !is_in(name, PASS_VERBS)) {
        words.insert(1, "show");
    }
    let fits = |entry: &str, is_whole: bool| {
        let (entry, spared) = entry.split_once(" - ").unwrap_or((entry, ""));
        let (command, needed) = entry.split_once(" + ").unwrap_or((entry, ""));
        let (has, length) = (|options| args.iter().any(|arg| is_one_of(arg, options)), command.split(' ').count());
        let is_it = command.split(' ').zip(&words).all(|(wanted, word)| is_one_of(word, wanted));
        let has_length = if is_whole { words.len() == length } else { words.len() >= length };
        (is_it && has_length && (needed.is_empty() || has(needed)) && (spared.is_empty() || !has(spared)))
            .then_some(length)
    };
    let length =
        PRINTERS.iter().find_map(|it| fits(it, false)).or_else(|| LISTERS.iter().find_map(|it| fits(it, true)))?;
    let text = match words[..] {
        _ if args.iter().any(|arg| picks_no_secret(arg)) => return None,
        ["git", ..] => format!("username=user\npassword={SECRET}\n"),
        _ if LISTERS.iter().any(|it| fits(it, true).is_some()) => leaks::of_unknown_keys(),
        _ => format!("{SECRET}\n"),
    };
    Some((words[..length].join(" "), text))
}

fn picks_no_secret(arg: &str) -> bool {
    (arg.contains(".metadata") && !arg.contains(".data"))
        || is_in(arg, "-o=name -o=wide username label=username expiresOn ARN")
}

fn is_one_of(word: &str, alternatives: &str) -> bool {
    alternatives.split('|').any(|it| it.strip_suffix('*').map_or(it == word, |start| word.starts_with(start)))
}
