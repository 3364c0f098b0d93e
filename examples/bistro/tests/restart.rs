//! The program as it is killed and started again.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{fs, process};

use jiff::{ToSpan, ZonedDateTime};

/// The running program, which is killed when it is dropped.
struct Bistro {
    process: Child,
    address: String,
}

impl Bistro {
    fn start(database: &Path) -> Self {
        let mut program = Command::new(env!("CARGO_BIN_EXE_bistro"));
        program.env("PORT", "0").env("DATABASE", database).stdout(Stdio::piped());
        let mut process = program.spawn().unwrap();
        let url = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: url.replace("http://", "") }
    }

    fn send(&self, method: &str, path: &str, body: &str) -> String {
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAccept: text/html\r\n\
             Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let (mut client, mut response) = (TcpStream::connect(&self.address).unwrap(), String::new());
        client.write_all(request.as_bytes()).unwrap();
        client.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Bistro {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no {start} in {text}"));
    rest.split_once(end).unwrap().0
}

#[test]
fn a_form_that_is_sent_again_after_a_crash_books_once() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("restart-{}", process::id()));
    fs::create_dir(&folder).unwrap();
    let database = folder.join("bistro.sqlite");

    let bistro = Bistro::start(&database);
    let page = bistro.send("GET", "/", "");
    let id = between(&page, r#"name="_id" value=""#, '"');
    let day = ZonedDateTime::now().date().saturating_add(10.days());
    let body = format!("_id={id}&name=Ann&email=a@example.com&date={day}&time=19:30&guests=2&seating=indoor");
    let first = bistro.send("POST", "/reserve", &body);
    drop(bistro);
    let second = Bistro::start(&database).send("POST", "/reserve", &body);

    let count = rusqlite::Connection::open(database)
        .and_then(|database| database.query_row("SELECT count(*) FROM bookings", [], |row| row.get(0)));
    fs::remove_dir_all(folder).unwrap();
    assert_eq!(count, Ok(1), "{first}");
    assert_eq!(between(&first, "location: /bookings/", '\r'), between(&second, "location: /bookings/", '\r'));
}
