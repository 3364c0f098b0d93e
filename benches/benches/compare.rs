//! `cargo bench` runs every section but `wrk` and `mcp-wrk`. `cargo bench -p benches -- wrk growth` runs those named.

use benches::{forms, growth, http, mcp, memory, uploads};

fn main() {
    // `cargo test --all-targets` starts this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    // Memory comes first, before other sections leave freed pages for a leak to hide in.
    let sections: [(_, fn()); _] = [
        ("uploads", uploads::run),
        ("memory", memory::run),
        ("forms", forms::run),
        ("requests", http::in_process),
        ("mcp", mcp::in_process),
        ("growth", growth::run),
        #[cfg(unix)]
        ("stores", benches::stores::run),
        ("wrk", http::over_loopback),
        ("mcp-wrk", mcp::over_loopback),
    ];
    for (name, run) in sections {
        if named.iter().any(|argument| argument == name) || named.is_empty() && !name.ends_with("wrk") {
            run();
        }
    }
}
