use std::cmp::Ordering;

use super::*;

type Reader = fn(&str) -> Result<Cow<'_, str>, SpellingError>;

const TYPED_INTEGER: Reader = |text| integer(text, false);
const JSON_INTEGER: Reader = |text| integer(text, true);
const TYPED_DECIMAL: Reader = |text| decimal(text, false);
const JSON_DECIMAL: Reader = |text| decimal(text, true);
const READERS: [Reader; 11] = [
    TYPED_INTEGER,
    JSON_INTEGER,
    TYPED_DECIMAL,
    JSON_DECIMAL,
    date,
    time,
    date_time,
    email,
    url,
    phone,
    color,
];

/// Each spelling, separated by `|`, gives `canonical`, which comes back borrowed.
#[track_caller]
fn reads(read: Reader, spellings: &str, canonical: &str) {
    for text in spellings.split('|') {
        assert_eq!(read(text).as_deref(), Ok(canonical), "{text}");
    }
    keeps(read, canonical);
}

#[track_caller]
fn keeps(read: Reader, spellings: &str) {
    for text in spellings.split('|') {
        assert_eq!(read(text).as_deref(), Ok(text));
    }
}

#[track_caller]
fn refuses(read: Reader, spellings: &str, code: &str, cause: &str) {
    for text in spellings.split('|') {
        let fault = read(text).expect_err(text);
        assert!(fault.code == code && fault.message.contains(cause), "{text}: {fault:?}");
    }
}

#[test]
fn integers() {
    reads(TYPED_INTEGER, "+2|02|2.0|2,0|2.|2.00|2.0000", "2");
    reads(TYPED_INTEGER, "-0|000|-0.0|.0|0.000", "0");
    reads(TYPED_INTEGER, "−7|-07", "-7");
    reads(TYPED_INTEGER, "1,234,567|1.234.567|1 234 567|1'234'567|12,34,567|1,234,567.00", "1234567");
    reads(JSON_INTEGER, "1.000|1.0", "1");
    keeps(TYPED_INTEGER, "9007199254740993|-340282366920938463463374607431768211456000");
    refuses(
        TYPED_INTEGER,
        "2.5|2,5|two|-|.|--2|+-2|0x10|1 2|1,2,3|١٢٣|NaN|2 people|e|1e",
        "integer",
        "whole",
    );
    refuses(TYPED_INTEGER, "1,000|1.000|-12,345", "ambiguous", "thousands or decimals");
    refuses(JSON_INTEGER, "1.234", "integer", "whole");
    for read in [TYPED_INTEGER, JSON_INTEGER] {
        refuses(read, "2.14748e+9|1E3|1e999999999", "integer", "exponent");
    }
}

#[test]
fn decimals() {
    keeps(TYPED_DECIMAL, "12345.67|1.234|12.50|-0.001|0|0.0|52.520008");
    reads(TYPED_DECIMAL, "12,5|+12.5|012.5", "12.5");
    reads(TYPED_DECIMAL, "1,234.5|1.234,5|1 234,5|1\u{202f}234,5|1’234.5", "1234.5");
    reads(TYPED_DECIMAL, "0,125|.125|,125", "0.125");
    reads(TYPED_DECIMAL, "1234,567|1,234.567|1.234,567|1 234,567", "1234.567");
    reads(TYPED_DECIMAL, "-0.00|-0,00", "0.00");
    reads(TYPED_DECIMAL, "1,234,567|1.234.567|1234567.", "1234567");
    refuses(TYPED_DECIMAL, "1,234|-999,000", "ambiguous", "thousands or decimals");
    refuses(
        TYPED_DECIMAL,
        "NaN|inf|-Infinity|1.2.3|1,23.4|1,234 567|0,123,456|1,234,|$5|5%|.",
        "number",
        "12.5",
    );
    refuses(TYPED_DECIMAL, "1.23457e+6", "number", "exponent");
}

#[test]
fn exponents_of_json_numbers_expand_exactly() {
    reads(JSON_DECIMAL, "1.5e3|15E+2|0.015e5|1500e0", "1500");
    reads(JSON_DECIMAL, "-1.25e-3|-125e-5", "-0.00125");
    reads(JSON_DECIMAL, "1.50e1|150e-1", "15.0");
    reads(JSON_DECIMAL, "-0e5", "0");
    for float in [f64::MAX, f64::MIN_POSITIVE, 5e-324, -1.0 / 3.0] {
        reads(JSON_DECIMAL, &format!("{float:e}"), &float.to_string());
    }
    refuses(JSON_DECIMAL, "1e999999999|1e-401|1e99999999999999999999999", "number", "too many digits");
}

#[test]
fn order_and_steps_agree_with_integer_arithmetic() {
    let text = |hundredths: i32| format!("{:.2}", f64::from(hundredths) / 100.0);
    for value in (-1200..1200).step_by(5) {
        for base in [-1000, -125, -5, 0, 10, 99, 1100] {
            let short = (f64::from(base) / 100.0).to_string();
            assert_eq!(compare(&text(value), &short), value.cmp(&base), "{value} {base}");
            for step in [1, 10, 25, 100, 300, 995] {
                let expected = (value - base) % step == 0;
                assert_eq!(on_step(&text(value), &short, &text(step)), expected, "{value} {base} {step}");
            }
        }
    }
}

#[test]
fn order_and_steps_are_exact_at_any_size() {
    assert_eq!(compare("9007199254740993", "9007199254740992"), Ordering::Greater);
    assert_eq!(compare("0.1", "0.10000000000000000000001"), Ordering::Less);
    assert!(!on_step("0.30000000000000004", "0", "0.1"));
    assert!(on_step(&"6".repeat(120), "0", &"3".repeat(60)));
    assert!(!on_step(&"6".repeat(121), "0", &"3".repeat(60)));
    assert!(on_step("1.5", "0", "0"));
}

#[test]
fn dates() {
    let numeric = "2027/03/04|2027.3.4|2027-3-4|20270304";
    let named =
        "4 March 2027|March 4, 2027|4th of march 2027|04-MAR-2027|Mar. 4th 2027|2027 Mar 4|4. March 2027";
    for spellings in [numeric, named, "Thursday, 4 March 2027|Thu Mar 04 2027"] {
        reads(date, spellings, "2027-03-04");
    }
    reads(date, "25/12/2027|12/25/2027|25.12.2027", "2027-12-25");
    reads(date, "4/4/2027", "2027-04-04");
    reads(date, "Tue 29 Feb 2000", "2000-02-29");
    keeps(date, "0001-01-01|9999-12-31|2028-02-29");
    refuses(date, "03/04/2027|3.4.2027|12-01-2027", "date", "month first; write it as YYYY-MM-DD");
    refuses(
        date,
        "2027-02-29|2100-02-29|2027-13-01|2027-01-00|0000-01-01|31 April 2027|13/13/2027",
        "date",
        "calendar",
    );
    refuses(date, "Friday 4 March 2027", "date", "weekday");
    refuses(
        date,
        "tomorrow|4 March|4 March 27|27-03-04|4 Ma 2027|-2027-03-04|2027-03-04T10:00|2027-é-04",
        "date",
        "YYYY-MM-DD",
    );
}

#[test]
fn times() {
    reads(
        time,
        "19:30:00|19:30:00.000|7:30 pm|7:30PM|7:30\u{202f}p.m.|19.30|19h30|19:30 h|19:30 pm",
        "19:30",
    );
    reads(time, "7:00|7am|7 AM|7h|7:00:00.0", "07:00");
    reads(time, "12 am|12:00 AM|0:00|midnight", "00:00");
    reads(time, "12pm|Noon", "12:00");
    reads(time, "9:05:00.250|09:05:00,25", "09:05:00.25");
    keeps(time, "23:59:59|00:00:00.000000001");
    let wrong = "7|1930|24:00|19:60|19:30:60|7:5|19:|19:30 am|0 pm|evening|00:00:00.0000000001";
    refuses(time, wrong, "time", "00:00 to 23:59");
    refuses(time, "19:30Z|19:30:00+01:00|19:30 -0500|19:30 UTC", "time", "offset");
}

#[test]
fn canonical_times_sort_as_text() {
    let times = ["9:59:59.9", "10:00:00", "10:00:00.05", "10:00:00.50", "10:00:01", "1 pm"];
    assert!(times.map(|text| time(text).unwrap()).is_sorted_by(|a, b| a < b));
}

#[test]
fn dates_with_times() {
    let numeric =
        "2027-01-05 09:30|2027-01-05T09:30:00|2027-01-05t09:30|2027-01-05 9:30:00.0|2027-01-05T 09:30";
    reads(date_time, numeric, "2027-01-05T09:30");
    reads(date_time, "Thursday 5th August 2027 at 7:30 pm|August 5, 2027, 19:30", "2027-08-05T19:30");
    reads(date_time, "2027-01-05Tnoon", "2027-01-05T12:00");
    keeps(date_time, "2027-01-05T09:30:15.5");
    let zoned = "2027-01-05T09:30Z|2027-01-05T09:30:00.000+01:00|2027-01-05 09:30:00 UTC";
    refuses(date_time, zoned, "date_time", "offset");
    refuses(date_time, "03/04/2027 09:30", "date_time", "month first");
    refuses(date_time, "2027-02-30T09:30", "date_time", "calendar");
    refuses(date_time, "Mon 5 Jan 2027 09:30", "date_time", "weekday");
    refuses(date_time, "2027-01-05|09:30|2027-01-05T|2027-01-05T25:00", "date_time", "YYYY-MM-DDTHH:MM");
}

#[test]
fn emails() {
    keeps(email, "a@b|First.Last+tag@Mail.Example.com|o'neil@xn--bcher-kva.example");
    let wrong = "name|@example.com|a@|a@b@c|a b@c|a@-b|a@b-|a@b..c|a@b.|a@b,c@d|A <a@b>|a@b\nc";
    refuses(email, wrong, "email", "one email address");
    refuses(email, &format!("a@{}", "b".repeat(64)), "email", "one email address");
    refuses(email, "é@example.com", "email", "unaccented");
}

#[test]
fn urls() {
    keeps(url, "https://example.com|HTTP://localhost:8080/a?b=c@d#e|http://[::1]|http://[::1]:80/");
    keeps(url, "https://user:word@192.0.2.1/|https://bücher.example./é");
    refuses(
        url,
        "example.com|/path|//example.com|javascript:alert(1)|ftp://a|data:,http://a",
        "url",
        "https://",
    );
    let hosts = "http://|http:///a|http://a:b|http://a:65536|http://a..b|http://<a>";
    refuses(url, r"http://[a]|http://a\@b|http://1.2.3.999", "url", "host");
    refuses(url, hosts, "url", "host");
    refuses(url, "https://example.com/a b|https://example.com/a\nb", "url", "%20");
}

#[test]
fn phones() {
    keeps(
        phone,
        "+44 (0)20 7946 0123|(202) 555-0100|202.555.0100|(+49) 30/1234|112|555‑0100 ext. 12|5550100x3",
    );
    refuses(
        phone,
        "12|call me|++44 20|44+20|(202 555|202) 555|555\n0100|5550100 x|-1234|١٢٣٤",
        "phone",
        "digits",
    );
    refuses(phone, &"1".repeat(21), "phone", "digits");
}

#[test]
fn colors_and_booleans() {
    reads(color, "#AABBCC|aabbcc|#aBc", "#aabbcc");
    refuses(color, "red|bad|#abcd|#aabbccdd|#ggg|##abc", "color", "#rrggbb");
    assert_eq!(["on", "true", "True", "1", "YES"].map(boolean), [const { Ok(Cow::Borrowed("true")) }; 5]);
    assert_eq!(["off", "false", "0", "No"].map(boolean), [const { Ok(Cow::Borrowed("false")) }; 4]);
    assert_eq!(["2", "maybe"].map(boolean), [const { Err(NOT_BOOLEAN) }; 2]);
}

#[test]
fn whatever_is_accepted_becomes_canonical() {
    let pieces: Vec<_> =
        "0|1|12|000|2027|2027-03-04|19:30|-|+|.|,|:| |T|e|pm|May|é|−|\u{a0}|@|#|http://".split('|').collect();
    let mut seed = 1_u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % limit
    };
    for _ in 0..20_000 {
        let text: String = (0..=below(6)).map(|_| pieces[below(pieces.len())]).collect();
        for read in READERS {
            if let Ok(canonical) = read(text.trim()) {
                keeps(read, &canonical);
            }
        }
    }
}

#[test]
fn long_input_does_not_grow() {
    for unit in ["9", "0", ",111", "1 ", "T", "é", "1e"] {
        let text = format!("1{}1", unit.repeat((1 << 17) / unit.len()));
        for read in READERS {
            assert!(read(&text).map_or(0, |canonical| canonical.len()) <= text.len());
        }
    }
}
