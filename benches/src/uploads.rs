//! The memory that three large files take on their way to a handler. It reads `/proc`, so it needs Linux.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};

use webmcp_axum::prelude::*;

use crate::http::serve;
use crate::sample::between;
use crate::timing::{heading, row};

const SIZE: usize = 99_000_000;

/// Add videos.
#[webmcp_tool]
struct InMemory {
    #[webmcp(max_size = SIZE, items(max = 3))]
    files: Vec<Upload>,
}

/// Add videos.
#[webmcp_tool]
struct OnDisk {
    #[webmcp(max_size = SIZE, items(max = 3))]
    files: Vec<TempFile>,
}

async fn in_memory(input: Input<InMemory>) -> Reply<InMemory> {
    Reply::new(format!("{} bytes", input.files.iter().map(|file| file.bytes().len()).sum::<usize>()))
}

async fn on_disk(input: Input<OnDisk>) -> Reply<OnDisk> {
    let read = |file: &TempFile| io::copy(&mut file.open().unwrap(), &mut io::sink()).unwrap();
    Reply::new(format!("{} bytes", input.files.iter().map(read).sum::<u64>()))
}

pub fn run() {
    if cfg!(target_os = "linux") {
        let address =
            serve(ToolRouter::new().tool("/memory", in_memory).tool("/disk", on_disk).build().unwrap());
        heading("Growth of the peak resident memory", "TempFile", "Upload");
        // The peak never falls, so the smaller comes first.
        let start = peak();
        let [on_disk, in_memory] = ["/disk", "/memory"].map(|path| {
            post(address, path).unwrap();
            peak() - start
        });
        row("Three files of 99 MB in one post", vec![(on_disk, in_memory)], |kilobytes| {
            format!("{:.1} MB", kilobytes * 1.024 / 1000.0)
        });
    }
}

fn peak() -> f64 {
    between(&std::fs::read_to_string("/proc/self/status").unwrap(), "VmHWM:", "kB").trim().parse().unwrap()
}

fn post(address: SocketAddr, path: &str) -> io::Result<()> {
    let (head, end) =
        ("--b\r\nContent-Disposition: form-data; name=\"files\"; filename=\"a.mp4\"\r\n\r\n", "--b--\r\n");
    let length = 3 * (head.len() + SIZE + 2) + end.len();
    let mut socket = TcpStream::connect(address)?;
    write!(
        socket,
        "POST {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\nAccept: application/json\r\n"
    )?;
    write!(socket, "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {length}\r\n\r\n")?;
    for _ in 0..3 {
        io::copy(
            &mut head.as_bytes().chain(io::repeat(7).take(SIZE as u64)).chain(&b"\r\n"[..]),
            &mut socket,
        )?;
    }
    socket.write_all(end.as_bytes())?;
    let answer = io::read_to_string(socket)?;
    assert!(answer.contains(&format!("{} bytes", 3 * SIZE)), "{answer}");
    Ok(())
}
