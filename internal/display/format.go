// Package display puts sizes, counts and progress into words for people.
package display

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Bytes returns a size such as "1.5 GB".
func Bytes(n int64) string {
	size, unit := float64(n), 0
	for ; size >= 999.5 && unit < 5; unit++ {
		size /= 1000
	}
	return fmt.Sprintf("%.3g %s", size, [...]string{"B", "kB", "MB", "GB", "TB", "PB"}[unit])
}

// Count returns a number such as "12,345".
func Count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Estimate returns a rough count such as "~1.25M", or nothing for 0.
func Estimate(n int64) string {
	if n == 0 {
		return ""
	}
	count, unit := float64(n), 0
	for ; count >= 999.5 && unit < 4; unit++ {
		count /= 1000
	}
	return fmt.Sprintf("~%.3g%s", count, [...]string{"", "k", "M", "B", "T"}[unit])
}

// Percent returns a share such as "12.5%".
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Plural returns a count with its noun, such as "1 file" or "2 files".
func Plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Commonest returns up to n keys, by falling count and then by name.
func Commonest(counts map[string]int64, n int) []string {
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
	return keys[:min(n, len(keys))]
}

// Safe replaces the control characters by which crawled text could drive a terminal.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
