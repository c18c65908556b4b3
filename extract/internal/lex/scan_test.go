package lex

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestScansAgreeWithPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	regular := []string{` a="b"`, ` class="x > y='z'"`, ` b`, "\n", ` c=""`, strings.Repeat(" ", 50), ` d="` + strings.Repeat("é", 40) + `"`}
	irregular := []string{`"`, "'", "=", "/", ">", "<", "</", "<!", "\x00", "\x80", ` e=f`, ` g='h>'`}
	for range 3000 {
		src := []byte("<")
		for range 40 {
			pieces := regular
			if random.IntN(5) == 0 {
				pieces = irregular
			}
			src = append(src, pieces[random.IntN(len(pieces))]...)
		}
		for i := 1; i <= len(src); i += 1 + random.IntN(20) {
			ink, end := scanText(src, i)
			if wantInk, wantEnd := scanTextPortable(src, i); ink != wantInk || end != wantEnd {
				t.Fatalf("text of %q: got %d, %d, want %d, %d", src[i:], ink, end, wantInk, wantEnd)
			}
			if got, want := scanRaw(src, i), scanRawPortable(src, i); got != want {
				t.Fatalf("raw text of %q: got %d, want %d", src[i:], got, want)
			}
			end, closes := scanAttributes(src, i)
			if wantEnd, wantCloses := scanAttributesPortable(src, i); end != wantEnd || closes != wantCloses {
				t.Fatalf("attributes of %q: got %d, %t, want %d, %t", src[i:], end, closes, wantEnd, wantCloses)
			}
		}
	}
}
