//! What old threads leave behind goes, a little at a time, and never because of one wrong clock.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use rusqlite::Connection;

use crate::rig::Rig;

const THREADS: &str = "hw/data/threads";

fn make_older(file: &Path, days: u32) {
    let file = File::open(file).unwrap();
    file.set_modified(file.metadata().unwrap().modified().unwrap() - Duration::from_hours(24) * days).unwrap();
}

/// As if so many days had passed.
fn age(rig: &Rig, days: u32) {
    fs::read_dir(rig.path(THREADS)).unwrap().for_each(|entry| make_older(&entry.unwrap().path(), days));
    let store = Connection::open(rig.path("hw/data/state.db")).unwrap();
    store.execute("UPDATE scopes SET used = used - ? * 86400000000", [days]).unwrap();
}

#[test]
fn one_wrong_clock_loses_nothing() {
    let rig = Rig::with(&["counter"]);
    rig.thread("claude", "active").play("start, before");
    age(&rig, 400);
    for id in ["a", "b", "c"] {
        rig.thread("claude", id).send("start");
        make_older(&rig.path(THREADS).join("last-expiry"), 2);
    }
    assert_eq!(rig.ok(&["run", "counter", "get", "--thread", "active"]), "1");
}

#[test]
fn one_clock_in_the_past_stops_expiry_only_for_two_weeks() {
    let rig = Rig::with(&[]);
    rig.thread("claude", "old").send("start");
    make_older(&rig.files(THREADS, "json")[0], 200);
    make_older(&rig.path(THREADS).join("last-expiry"), 9_000);
    for _ in 0..15 {
        rig.thread("claude", "a").send("start");
        make_older(&rig.path(THREADS).join("last-expiry"), 2);
    }
    assert_eq!(rig.files(THREADS, "json").len(), 1);
}

#[test]
fn one_event_does_a_bounded_part_of_the_work_and_later_ones_do_the_rest() {
    let rig = Rig::with(&[]);
    fs::create_dir_all(rig.path(THREADS)).unwrap();
    let long_ago = SystemTime::now() - Duration::from_hours(24 * 100);
    for number in 0..7_000 {
        File::create(rig.path(THREADS).join(format!("{number}.json"))).unwrap().set_modified(long_ago).unwrap();
    }
    let left = || {
        rig.thread("claude", "a").send("start");
        rig.files(THREADS, "json").len()
    };
    assert!(left() > 3_000);
    assert_eq!([left(), left()][1], 1);
}

#[test]
fn what_a_killed_writer_left_is_removed() {
    let rig = Rig::with(&[]);
    let [beside_config, beside_threads, in_use] =
        ["hw/.hookwell-a.staged", "hw/data/threads/.hookwell-Ab3xYz", "hw/.hookwell-b.staged"];
    [beside_config, beside_threads, in_use].iter().for_each(|file| rig.write(file, "half"));
    make_older(&rig.path(beside_threads), 2);
    let writer = File::open(rig.path(in_use)).unwrap();
    writer.lock().unwrap();
    rig.ok(&["config", "set", "mode", "enforce"]);
    rig.thread("claude", "a").send("start");
    assert_eq!([beside_config, beside_threads, in_use].map(|file| rig.path(file).exists()), [false, false, true]);
}
