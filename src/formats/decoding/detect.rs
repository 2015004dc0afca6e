//! Names the encoding of text that is not UTF-8. The `detector` crate compiles this file for the browser.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The detector leans towards the encoding of a domain's country. Without that, a lone `£` comes out as Polish.
const DOMAIN_OF_WINDOWS_1252: &[u8] = b"uk";

pub fn encoding_of(sample: &[u8]) -> &'static Encoding {
    if let Some((marked, _)) = Encoding::for_bom(sample) {
        return marked;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    detector.guess(Some(DOMAIN_OF_WINDOWS_1252), Utf8Detection::Deny)
}
