//! Text in legacy encodings.

use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};
use everfind_content::encoding::guess;

#[test]
fn a_sentence_in_a_legacy_encoding_is_decoded() {
    for (encoding, text) in [
        (GBK, "这是一个关于项目预算的会议记录，请大家仔细阅读。"),
        (SHIFT_JIS, "これは会議の記録です。予算について話し合いました。"),
        (EUC_KR, "이것은 프로젝트 예산에 관한 회의 기록입니다."),
        (WINDOWS_1252, "Le café est fermé à côté de la gare."),
        (WINDOWS_1251, "Это запись совещания о бюджете проекта."),
        (UTF_8, "Le café, 会议"),
    ] {
        let bytes = encoding.encode(text).0;
        assert_eq!(guess(&bytes, true).decode(&bytes).0, text);
        let cut = &bytes[..bytes.len() - 1];
        assert_eq!(guess(cut, false), guess(&bytes, true), "cut inside a character of {text}");
    }
}

#[test]
fn a_last_letter_is_not_taken_for_the_start_of_a_utf8_one() {
    assert_eq!(guess(b"caf\xE9", true), WINDOWS_1252);
}
