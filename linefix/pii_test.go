package linefix_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
	"github.com/refinedweb-go/refinedweb/linefix"
)

func TestMask(t *testing.T) {
	pii := linefix.PII{Email: "E", IPv4: "FOUR", IPv6: "SIX"}
	for text, want := range map[string]string{
		"digit@mill.example, version 4: 8.8.8.8":           "E, version 4: FOUR",
		"jo@mill.example:secret /whois/8.8.8.8 IP/8.8.8.8": "E:secret /whois/FOUR IP/FOUR",
		"rule 93.184.216.34\n93.184.216.34 GET /":          "rule FOUR\nFOUR GET /",
		"Oracle 93.184.216.34, Google 8.8.8.8":             "Oracle FOUR, Google FOUR",
		"conversion 8.5.1.2, ip==93.184.216.34":            "conversion FOUR, ip==FOUR",
		"Write to jo.ann+news@mail.mill.example.":          "Write to E.",
		"<O'Neil@Mill.Example>, 'a@b.example'":             "<E>, 'E'",
		"mailto:josé@müller.example?subject=hi":            "mailto:E?subject=hi",
		"so...jo@mill.example...or not":                    "so...E...or not",
		"请写信给jo@mill.example谢谢":                            "请写信给E谢谢",
		"jo@mill.example로 보내세요":                            "E로 보내세요",
		"a@b.example,c@d.example;e@f.example-or not":       "E,E;E-or not",
		"8.8.8.8, 1.1.1.1:53 and (93.184.216.34).":         "FOUR, FOUR:53 and (FOUR).",
		"http://93.184.216.34/a root@008.008.008.008":      "http://FOUR/a root@FOUR",
		"地址是8.8.8.8。 8.8.8.8-8.8.8.9 ip8.8.8.8":            "地址是FOUR。 FOUR-FOUR ipFOUR",
		"2606:4700::1111, [2A00:1450:4001::200e]:443.":     "SIX, [SIX]:443.",
		"IPv6:2600:1:2:3:4:5:6:7: down":                    "IPv6:SIX: down",
		"2600:1:2:3:4:5:6:7:8080 ::ffff:8.8.8.8":           "SIX:8080 ::ffff:FOUR",
	} {
		if got := pii.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"", "@", "follow @mill.example", "jo@localhost", "3@4.50 each", "react@18.2.0", "logo@2x.png",
		"10.0.0.1 127.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 255.255.255.0 224.0.0.1 203.0.113.9",
		"1.2.3 1.2.3.4.5 v1.2.3.4 256.1.1.1 1.1.1.1000 1234.1.1.1",
		"git clone git@host.example:a/b.git", "ssh://git@host.example/a/b", "version 8.5.1.2", "Version=4.0.0.0", "Versions 8.5.1.2 and 8.5.1.3",
		"section 3.2.1.4", "see § 3.2.1.4, 3.2.1.5", "Figure 3.2.1.4", "Intro\n3.2.1.4 Scope", "## 3.2.1.4. Scope", "tool==8.5.1.2", "tool-8.5.1.2.tar.gz",
		"ssh://hg@host.example/a", "ssh jo@host.example", "scp f jo@host.example:/srv", "jo@host.example:data/", "b.git@main.dev", "getty@tty1.service",
		"upgraded from 2.4.1.1 to 2.4.1.3", "Chrome/120.0.0.0", `AssemblyVersion("1.0.0.0")`, "<version>1.2.3.4</version>", "EC 1.1.1.1", "kernel 2.6.32.5",
		"libz.so.1.2.3.4", "tool-1.2.3.4-1.el7", "1.2.3.4-beta", "Oracle 11.2.0.4", "Oracle Database 12c 12.1.0.2", "BIOS 1.0.0.7",
		"::1 fe80::1 fd00::2600:1:2 fd00:2600::1 2001:db8::7 2019:12:30 12:30:45 std::vector 2020::best",
	} {
		if got := pii.Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestPIIStage(t *testing.T) {
	pii := linefix.DefaultPII()
	pii.IPv6 = ""
	kept, report := ruletest.Run(t, pii.Stage(), ruletest.Doc("jo@mill.example email@example.com 8.8.8.8 9.9.9.9 2600::1", ""))
	if got, want := strings.Join(kept, ""), "email@example.com email@example.com 192.0.2.1 192.0.2.1 2600::1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := (map[string]int64{"masked_emails": 1, "masked_ipv4": 2}); !maps.Equal(report.Notes.Counts, want) || len(report.Notes.Samples) > 0 {
		t.Errorf("counted %v, sampled %v", report.Notes.Counts, report.Notes.Samples)
	}
	if (linefix.PII{}).Validate() == nil {
		t.Error("settings that mask nothing are valid")
	}
}
