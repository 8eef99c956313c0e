//! Every encoding and compression of an SVG decodes to the same text.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use railcheck_import::svg::{MAX_SVG_BYTES, decode_svg};
use rstest::rstest;

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[rstest]
#[case::utf8_with_bom("\u{feff}<svg>é</svg>".into())]
#[case::utf16("\u{feff}<svg>é</svg>".encode_utf16().flat_map(u16::to_le_bytes).collect())]
#[case::latin1(b"<?xml version='1.0' encoding = \"ISO-8859-1\"?><svg>\xe9</svg>".to_vec())]
#[case::utf8_declared_as_utf16("<?xml version='1.0' encoding='utf-16'?><svg>é</svg>".into())]
#[case::gzip(compress("<svg>é</svg>".as_bytes()))]
fn encoded_svg_is_decoded(#[case] bytes: Vec<u8>) {
    let text = decode_svg(&bytes).unwrap();
    assert!(text.starts_with('<') && text.ends_with("<svg>é</svg>"), "{text}");
    assert!(railcheck_import::svg::read_svg(&text).is_ok());
}

#[rstest]
#[case::undeclared_latin1(b"<svg>\n  \xe9</svg>".to_vec(), "2:3: not valid UTF-8")]
#[case::truncated_gzip(compress(b"<svg/>")[..12].to_vec(), "1:1: invalid gzip data")]
#[case::over_size_limit(compress(&vec![b' '; 1 << 20]).repeat((MAX_SVG_BYTES >> 20) + 1), "1:1: larger than the limit of 128 MiB")]
fn invalid_bytes_are_rejected(#[case] bytes: Vec<u8>, #[case] expected: &str) {
    let error = decode_svg(&bytes).unwrap_err().to_string();
    assert!(error.starts_with(expected), "{error}");
}
