//! The program as a service manager stops it.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use jiff::{ToSpan, ZonedDateTime};

/// Sends a booking and hangs up without its answer.
fn book_and_leave(address: &str) {
    let day = ZonedDateTime::now().date().saturating_add(10.days());
    let body =
        "passengers[0].name=Ann&passengers[0].born=1990-05-01&contact.email=a@example.com&names_checked=true";
    let head = format!(
        "POST /trips/NL121-{day} HTTP/1.1\r\nHost: {address}\r\nExpect: 100-continue\r\n\
         Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    let mut client = TcpStream::connect(address).unwrap();
    client.write_all(head.as_bytes()).unwrap();
    let mut go_on = [0; 25];
    client.read_exact(&mut go_on).unwrap();
    assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");
    client.write_all(body.as_bytes()).unwrap();
    sleep(Duration::from_millis(500));
}

#[test]
fn sigterm_waits_for_bookings_whose_clients_have_gone() {
    let path = format!("{}/shutdown-{}.sqlite", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let mut program = Command::new(env!("CARGO_BIN_EXE_travel"));
    let mut server =
        program.envs([("PORT", "0"), ("DATABASE", &path)]).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = output.next().unwrap().unwrap().replace("http://", "");

    // The first booking waits for this lock. The second waits behind it, before it has asked to write.
    let database = rusqlite::Connection::open(&path).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    book_and_leave(&address);
    book_and_leave(&address);
    assert!(Command::new("kill").arg(server.id().to_string()).status().unwrap().success());
    sleep(Duration::from_millis(500));
    database.execute_batch("ROLLBACK").unwrap();

    assert!(server.wait().unwrap().success());
    let count = database.query_row("SELECT count(*) FROM bookings", [], |row| row.get::<_, u32>(0));
    std::fs::remove_file(path).unwrap();
    assert_eq!(count, Ok(2));
}
