package job

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Part is the Ith of N shares of the input files, from 1. Files are dealt out
// in turn within each Common Crawl dump, so every part gets an Nth of each.
// The zero Part is the whole.
type Part struct{ I, N int }

// UnmarshalText reads "I/N".
func (p *Part) UnmarshalText(text []byte) error {
	i, n, _ := strings.Cut(string(text), "/")
	p.I, _ = strconv.Atoi(i)
	p.N, _ = strconv.Atoi(n)
	if p.N == 0 {
		return fmt.Errorf("the part %q is not of the form I/N, such as 1/100", text)
	}
	return p.validate()
}

// MarshalText writes "I/N", or nothing for the whole.
func (p Part) MarshalText() ([]byte, error) {
	if p == (Part{}) {
		return nil, nil
	}
	return fmt.Appendf(nil, "%d/%d", p.I, p.N), nil
}

func (p Part) validate() error {
	if p != (Part{}) && (p.I < 1 || p.I > p.N) {
		return fmt.Errorf("there is no part %d/%d: parts count from 1 to N", p.I, p.N)
	}
	return nil
}

func (p Part) pick(inputs []input) ([]input, error) {
	if p == (Part{}) {
		return inputs, nil
	}
	dumpName := regexp.MustCompile(`CC-MAIN-\d{4}-\d{2}\b`)
	dealt := map[string]int{}
	var picked []input
	for _, in := range inputs {
		dump := dumpName.FindString(in.Name)
		if dealt[dump]%p.N == p.I-1 {
			picked = append(picked, in)
		}
		dealt[dump]++
	}
	if picked == nil {
		return nil, fmt.Errorf("part %d/%d of %d files is empty", p.I, p.N, len(inputs))
	}
	return picked, nil
}
