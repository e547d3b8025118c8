use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PROTECTS: Manner = Manner { allows: false, anywhere: false };
const ALLOWS: Manner = Manner { allows: true, anywhere: false };
const SECRET: Manner = Manner { allows: false, anywhere: true };
const HARMLESS: Manner = Manner { allows: true, anywhere: true };

/// The agent started in `/r/api`, and `/w` is another worktree.
fn list(entries: &str, manner: Manner) -> PathList {
    let roots = ["/r".into(), "/w".into()];
    let anchors = Anchors { home: Some("/h".as_ref()), start: "/r/api".as_ref(), project: None, roots: &roots };
    PathList::new(entries.split(' '), manner, anchors)
}

#[test]
fn entries_match_as_the_manual_says() {
    for (manner, entries, listed, others) in [
        (PROTECTS, "*.lock", "/r/a.lock /r/x/.a.lock /w/a.lock /r/a.lock/b", "/r/a.locks /tmp/a.lock /r"),
        (PROTECTS, "db/migrations/*", "/r/db/migrations/1 /r/api/db/migrations/1/2", "/r/x/db/migrations/1 /r/db"),
        (PROTECTS, "**/raw", "/r/raw /r/a/b/raw/c", "/r/draw /raw"),
        (PROTECTS, "data/", "/r/data /r/a/data/b", "/data"),
        (PROTECTS, "./data", "/r/data /r/api/data /w/api/data", "/r/a/data"),
        (PROTECTS, "app/[id] [slug]", "/r/app/[id]/a /r/app/i /r/x/[slug]/a", "/r/app/id"),
        (PROTECTS, "~/v $HOME/w ${HOME}/x/*.k /etc/y", "/h/v/a /h/w /h/x/a.k /etc/y", "/r/~/v /h/x/a /r/etc/y"),
        (PROTECTS, "../side", "/side /r/side", "/r/api/side"),
        (PROTECTS, "*.{pem,key} !test.*", "/r/a.pem /r/a.key", "/r/x/test.pem"),
        (PROTECTS, ".", "/r /r/a", "/ra"),
        (SECRET, "**/*.tfvars *.k", "/r/a.tfvars /else/a.tfvars /else/a.k", "/else/a.k/b"),
        (ALLOWS, "build ../side *.pem", "/r/build/a /r/side /r/a.pem", "/r/x/build /h/build /side /r/x/a.pem"),
        (ALLOWS, "/ ", "/a/b", ""),
        (HARMLESS, ".env.test keys/ **/*.pem", "/else/.env.test /r/keys/a /r/x/a.pem", "/r/x/keys/a /h/a.pem"),
    ] {
        let list = list(entries.trim(), manner);
        listed.split_whitespace().for_each(|path| assert!(list.has(path), "{entries}: {path}"));
        others.split_whitespace().for_each(|path| assert!(!list.has(path), "{entries}: not {path}"));
    }
}

#[test]
fn what_cannot_match_is_refused() {
    for entry in ["", " ", "!", "$VAULT/a", "${X}", "~other/a", "db\\old", "*/../a", "*.{a,b", "a\nb", "a*["] {
        assert!(check(entry).is_err(), "{entry:?}");
    }
    for entry in ["~", "$HOME", "$id.tsx", "routes/$ID", "~$*.docx", "app/[id", "../../a/*", "a\\*", "!a"] {
        assert_eq!(check(entry), Ok(()), "{entry:?}");
    }
}

#[test]
fn a_glob_reaches_a_named_path_that_does_not_exist() {
    let list = list("data/raw out/*.csv ./.hidden", PROTECTS);
    for glob in ["/r/data/**", "/r/*/raw", "/r/d*/*/x", "/r/out/**", "/r/out/*.csv", "/r/**/raw/**", "/r/.h*", "/**"] {
        assert_eq!(list.has_any(glob), Ok(true), "{glob}");
    }
    for glob in ["/r/data/cooked/**", "/r/*", "/r/**/*.o", "/r/out/*.o", "/r/dat\\*/**"] {
        assert_eq!(list.has_any(glob), Ok(false), "{glob}");
    }
}

#[test]
fn a_bare_name_is_not_looked_for_in_what_tools_make() {
    let folder = tempfile::tempdir().unwrap();
    let roots = [folder.path().canonicalize().unwrap()];
    let files = "node_modules/a/b/yarn.lock node_modules/kept/a env/pyvenv.cfg env/.lock web/target/CACHEDIR.TAG \
                 web/target/a/b.lock data/target/a.lock";
    for path in files.split_whitespace().map(|path| roots[0].join(path)) {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, "")).unwrap();
    }
    let anchors = Anchors { home: None, start: &roots[0], project: None, roots: &roots };
    let has_any = |entry, glob: &str| {
        PathList::new([entry], PROTECTS, anchors).has_any(&format!("{}/{glob}", roots[0].display())).unwrap()
    };
    for glob in ["node_modules/**", "node_modules/a/**", "node_modules/*/**", "env/**", "web/**", ".git/index.lock"] {
        assert!(!has_any("*.lock", glob), "{glob}");
    }
    assert!(has_any("*.lock", "data/**") && has_any("target", "web/**") && has_any(".git", ".git/index"));
    for entry in ["node_modules/kept", "*/kept", "node_modules/**/yarn.lock"] {
        assert!(has_any(entry, "node_modules/**"), "{entry}");
    }
}

#[test]
fn a_path_above_the_repository_is_the_same_for_each_worktree() {
    let roots = ["/r".into(), "/r/trees/a".into()];
    let anchors = Anchors { home: None, start: "/r/api".as_ref(), project: None, roots: &roots };
    let list = PathList::new(["../side"], PROTECTS, anchors);
    assert_eq!(["/side", "/r/trees/a/side", "/r/trees/side"].map(|path| list.has(path)), [true, true, false]);
}

#[test]
fn the_disk_tells_what_a_folder_holds() {
    let folder = tempfile::tempdir().unwrap();
    let roots = [folder.path().canonicalize().unwrap()];
    for path in ["a/b/raw/1.csv", "build/x.o", "web/yarn.lock"].map(|path| roots[0].join(path)) {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, "")).unwrap();
    }
    let anchors = Anchors { home: None, start: &roots[0], project: None, roots: &roots };
    let list = PathList::new(["**/raw", "*.lock"], PROTECTS, anchors);
    let has_any = |glob: &str| list.has_any(&format!("{}/{glob}", roots[0].display())).unwrap();
    for glob in ["a/**", "web/*", "*/**", "**", "**/*.csv", "a/*/r*/**"] {
        assert!(has_any(glob), "{glob}");
    }
    for glob in ["build/**", "build/*", "**/*.o/**", "*", "none/**"] {
        assert!(!has_any(glob), "{glob}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_entry_protects_the_path_that_it_spells(entry in r"[a-c!\[{][a-c\[\]{},*?!é.]{0,5}[a-c](/[a-c\[\]{}*]{1,3}){0,2}") {
        let list = list(&entry, PROTECTS);
        let (from_root, from_start) = (format!("/r/{entry}/x"), format!("/r/api/{entry}"));
        prop_assert!(entry.starts_with('!') || (list.has(&from_root) && list.has(&from_start)));
    }

    #[test]
    fn a_relative_entry_allows_nothing_outside(entry in r"[a-c*?]{1,3}(/[a-c*?]{1,3}){0,2}", path in "(/[a-c]{1,2}){1,4}") {
        prop_assert!(!list(&entry, ALLOWS).has(&path));
    }
}
