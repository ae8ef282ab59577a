use super::*;
use crate::marker::Figure;
use crate::number::Number;

fn format(options: &str) -> Result<SpanOptions, String> {
    let format = SpanOptions::parse(options)?;
    assert_eq!(SpanOptions::parse(&format.to_string()), Ok(format));
    Ok(format)
}

#[test]
fn options_shape_the_value() {
    for (options, value, written) in [
        ("", "3.10", "3.10"),
        ("round=2", "3", "3.00"),
        ("round=0", "2.5", "3"),
        ("percent", "0.125", "12.5"),
        ("percent round=1 decimal=,", "0.5", "50,0"),
        ("thousands=,", "-123456.10", "-123,456.10"),
        ("thousands=.", "1234.5", "1.234,5"),
        ("thousands=space", "1e6", "1 000 000"),
        ("parts=3", "1.96", "1.96.0"),
        ("parts=2", "v1.96.1", "v1.96"),
        ("parts=2 bare", "v1.96.1", "1.96"),
        ("per=1000", "30_500", "30.5"),
        ("times=1000", "0.25", "250"),
        ("words case=title", "4", "Four"),
        ("words", "21", "21"),
        ("case=upper", "info", "INFO"),
        ("badge", "1.0.0-rc.1", "1.0.0--rc.1"),
    ] {
        assert_eq!(
            format(options).unwrap().apply(Figure::new(value)).unwrap(),
            written
        );
    }
}

#[test]
fn a_computed_value_is_rounded_once() {
    let third = Number::whole(1).over(&Number::whole(3)).unwrap();
    let value = Figure {
        text: "0.333333",
        exact: Some(&third),
    };
    assert_eq!(
        format("percent round=6").unwrap().apply(value).unwrap(),
        "33.333333"
    );
}

#[test]
fn unsuitable_options_are_named() {
    for options in [
        "roud=1",
        "round",
        "round=-1",
        "parts=0",
        "percent=1",
        "round=1 round=2",
        "parts=2 percent",
        "thousands=, decimal=,",
        "decimal=x",
        "per=0",
        "within=20",
        "case=camel",
        "list round=1",
        "column=0",
    ] {
        assert!(format(options).is_err(), "{options}");
    }
    let reason = |options| {
        format(options)
            .unwrap()
            .apply(Figure::new("soon"))
            .unwrap_err()
    };
    assert!(reason("round=1").contains("need a number, and the value is soon"));
    assert!(reason("parts=1").contains("need a version"));
}
