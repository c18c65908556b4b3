package filters_test

import (
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
)

func TestFineWebLimits(t *testing.T) {
	// lines returns different lines of the given words, each with an ending.
	next := 0
	lines := func(n, words int, ending string) (text string) {
		for range n {
			text += ruletest.Words(next, words) + ending + "\n"
			next += words
		}
		return text
	}
	f := filters.DefaultFineWeb()
	checkLimit(t, f, "few_punctuated_lines", 0.12, func(past int) string { return lines(12-past, 8, "?") + lines(88+past, 8, ",") })
	checkLimit(t, f, "short_lines", 0.67, func(past int) string { return lines(67+past, 5, ".") + lines(33-past, 5, "é.") })
	checkLimit(t, f, "duplicate_line_chars", 0.01, func(past int) string {
		return strings.Repeat(strings.Repeat("a", 59+past)+".\n", 2) + lines(1, 990, "")[:5879-2*past] + "."
	})
	checkLimit(t, f, "newlines", 0.3, func(past int) string { return lines(30, 3, strings.Repeat("s", 20)+".") + lines(1, 10-past, ".") })
}
