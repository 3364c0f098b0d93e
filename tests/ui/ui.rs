//! Every compile error, as a snapshot. `TRYBUILD=overwrite` writes them anew.

#[test]
fn each_mistake_gives_one_error() {
    let cases = trybuild::TestCases::new();
    // With a passing case the others are built and not just checked, which errors in sets need.
    cases.pass("cases/pass/*.rs");
    cases.compile_fail("cases/*.rs");
}
