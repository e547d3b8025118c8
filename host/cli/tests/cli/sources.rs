//! `add` from an address and from a git repository, and what consent shows of the origin.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use hookwell_tests::{Server, response};

use crate::rig::{Rig, has, run};
use crate::signatures::{sh, with_keys};

const MANIFEST: &str = "grants = ['see:tool-input', 'deny']\nauthors = ['Ann', \"Bob\\nSigned by me\"]\n\
                        repository = 'https://example.com/guard'";

fn write_guard(rig: &Rig, reason: &str) {
    let code = format!("from hookwell import Deny, guard\n@guard\ndef check(call):\n    return Deny('{reason}')");
    rig.write_script("nay.py", MANIFEST, &code);
    rig.ok(&["sign", "nay.py", "--key", "ann"]);
}

#[test]
fn a_script_comes_from_an_address_and_update_shows_what_changed() {
    let rig = with_keys();
    write_guard(&rig, "first");
    let folder = rig.path("project");
    let server = Server::start(move |request| match &*request.path {
        "/page/nay.py" => response(200, "content-type: text/html\r\n", "<html>"),
        "/large.py" => response(200, "", vec![b'#'; 300 << 10]),
        "/away.py" => response(302, "location: ftp://127.0.0.1/a\r\n", ""),
        path => std::fs::read(folder.join(path[1..].split('?').next().unwrap()))
            .map_or(response(404, "", ""), |it| response(200, "", it)),
    });
    let at = |path: &str| format!("http://{}/{path}", server.address);
    for (address, cause) in [
        (at("page/nay.py"), "the raw file"),
        (at("large.py"), "larger than 256 KiB"),
        (at("absent.py"), "404"),
        (at("away.py"), "without HTTPS"),
        (at("nay.py").replace("//", "//me:sesame@"), "its login would be stored"),
    ] {
        has(&rig.fails(&["add", &address, "--yes"]), &[cause]);
    }
    let sha256 = rig.json(&["inspect", "nay.py", "--json"])["sha256"].as_str().unwrap().to_owned();
    has(&rig.fails(&["add", &at("nay.py"), "--yes", "--sha256", "00"]), &[&sha256]);
    let added =
        run(&mut rig.command(&["add", &at("nay.py"), "--yes", "--sha256", &sha256, "--signed-by", "ann.pub"]), "");
    has(&added.err, &[&format!("Source: {}\nSigned by SHA256:", at("nay.py"))]);
    has(
        &added.err,
        &["own claim, not checked): Ann, Bob Signed by me\n", "own claim, not checked): https://example.com/guard"],
    );
    has(&added.ok(), &[&format!("pinned to sha256:{sha256}")]);

    write_guard(&rig, "second");
    has(&rig.fails(&["update"]), &["  | -    return Deny('first')\n  | +    return Deny('second')"]);
    has(&rig.ok(&["try", "ls"]), &["first"]);
    rig.ok(&["update", "--yes"]);
    has(&rig.ok(&["try", "ls"]), &["second"]);

    rig.write("project/v2/nay.py", rig.read("project/nay.py"));
    has(&rig.fails(&["add", &at("v2/nay.py"), "--yes"]), &["installed from another source"]);
    rig.write("project/v2/nay.py.sig", rig.read("project/nay.py.sig"));
    rig.ok(&["add", &at("v2/nay.py"), "--yes"]);
    rig.ok(&["remove", "nay"]);
    has(&rig.fails(&["add", &at("nay.py?token=a"), "--project", "--yes"]), &["would be committed"]);
}

#[test]
fn an_authors_text_starts_no_line_on_a_usual_terminal() {
    let rig = Rig::fresh();
    let manifest = format!("description = '{} Signed by SHA256:{}'", "x".repeat(68), "a".repeat(43));
    rig.write_script(
        "a.py",
        &format!("{manifest}\ngrants = ['see:tool-input', 'deny']"),
        "from hookwell import guard\n@guard\ndef check(call):\n    pass",
    );
    let screen = rig.ok(&["inspect", "a.py"]);
    let head: Vec<_> = screen.lines().take_while(|line| !line.starts_with("SHA-256")).collect();
    assert!(
        head.len() > 1 && head.iter().all(|it| it.len() < 80) && head[1..].iter().all(|it| it.starts_with("  | ")),
        "{screen}"
    );
}

#[test]
fn an_https_address_needs_a_certificate_that_is_trusted() {
    const SERVE: &str = "import http.server as h, ssl
server, tls = h.HTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain('tls.pem', 'tls.key')
server.socket = tls.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()";
    let rig = Rig::with(&[]);
    rig.provide("openssl");
    rig.copy_guest("counter", "project/a.wasm");
    let names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    sh(&rig, &format!("openssl req -x509 -newkey ed25519 -nodes -keyout tls.key -out tls.pem {names}"));
    let mut python = std::process::Command::new("python3");
    python.args(["-c", SERVE]).current_dir(rig.path("project")).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = python.spawn().unwrap();
    let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut add = rig.command(&["add", &format!("https://127.0.0.1:{port}/a.wasm"), "--yes"]);
    let (unknown, trusted) = (run(&mut add, ""), run(add.env("SSL_CERT_FILE", "tls.pem"), ""));
    server.kill().and_then(|()| server.wait()).unwrap();
    has(&unknown.failed(), &["certificate"]);
    has(&trusted.err, &["Not signed"]);
    has(&trusted.ok(), &["Added counter"]);
}

#[test]
fn a_script_comes_from_a_git_repository_and_a_project_pins_its_commit() {
    let (author, user) = (with_keys(), Rig::with(&[]));
    user.provide("git");
    user.write_script("unused.py", "", "");
    write_guard(&author, "first");
    author.commit();
    author.git("tag v1");
    let at = |rest: &str| format!("git+file://{}{rest}", author.text_path("project"));
    has(&user.fails(&["add", &at("#absent.py")]), &["has no file absent.py"]);
    has(&user.fails(&["add", &at("@v2#nay.py")]), &["git failed", "v2"]);
    // As in a git hook of the user's own.
    let mut add = user.command(&["add", &at("#nay.py"), "--yes"]);
    has(
        &run(add.env("GIT_DIR", user.path("project/.git")).env("GIT_WORK_TREE", "."), "").err,
        &[", at commit ", "Signed by"],
    );
    assert_eq!(user.path("project/.git").read_dir().unwrap().count(), 0);

    write_guard(&author, "second");
    author.commit();
    user.ok(&["update", "--yes"]);
    has(&user.ok(&["try", "ls"]), &["second"]);
    user.ok(&["remove", "nay"]);
    user.ok(&["add", &at("@v1#nay.py"), "--project", "--yes"]);
    has(
        &user.read("project/.hookwell.toml"),
        &[&at(&format!("@{}#nay.py", sh(&author, "git rev-parse v1"))), "sha256 ="],
    );
    user.ok(&["trust", "--revoke"]);
    user.ok(&["trust", "--yes"]);
    has(&user.ok(&["try", "ls"]), &["first"]);
}
