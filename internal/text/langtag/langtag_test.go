package langtag

import "testing"

func TestCanonical(t *testing.T) {
	for want, labels := range map[string][]string{
		"en":  {"en", "EN", "eng", "eng_Latn", "en-US", "en_GB", " English", "English (US)", "__label__en"},
		"zh":  {"zh-Hant", "zho_Hans", "cmn_Hani", "Chinese"},
		"de":  {"deu", "ger"},
		"no":  {"nb-NO", "nob_Latn"},
		"he":  {"heb_Hebr", "iw"},
		"id":  {"ind"},
		"tl":  {"tgl"},
		"eml": {"eml"},
		"sw":  {"swa", "swh_Latn"},
		"hi":  {"hin_Deva"}, "hi-Latn": {"hin_Latn", "hi-Latn-IN"},
		"ko": {"kor_Hang"}, "ja": {"jpn_Jpan"}, "als": {"als"}, "sq": {"als_Latn"},
		"arz": {"arz_Arab"},
		"":    {"", "und", "Unknown"},
		Other: {"Python", "<b>", "12"},
	} {
		for _, label := range labels {
			if got := Canonical(label); got != want {
				t.Errorf("Canonical(%q) = %q, want %q", label, got, want)
			}
		}
	}
}

func TestFindPrefersTheExactLabel(t *testing.T) {
	settings := map[string]int{"pt": 1, "pt-BR": 2}
	for label, want := range map[string]int{"pt-BR": 2, "pt-PT": 1, "por": 1, "es": 0} {
		if got, ok := Find(settings, label); got != want || ok != (want > 0) {
			t.Errorf("Find(%q) = %d, %v", label, got, ok)
		}
	}
}

func TestCovers(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"en", "eng_Latn"}: true, {"eng_Latn", "en"}: true, {"sr", "srp_Latn"}: true, {"sr-Latn", "srp_Latn"}: true,
		{"sr-Latn", "srp_Cyrl"}: false, {"hin_Latn", "hi"}: false, {"en", "enm_Latn"}: false, {"science", "sports"}: false,
	} {
		if Covers(pair[0], pair[1]) != want {
			t.Errorf("Covers%q is not %v", pair, want)
		}
	}
}
