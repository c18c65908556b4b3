package corpus

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	// keptBytes is how much is saved of a record that is too long.
	keptBytes    = 1 << 20
	dosEndOfFile = "\x1a"
)

var errNotUTF8 = errors.New("it is not UTF-8: convert the file, as with iconv")

// A lineScanner finds the lines of a file, which end in LF or CRLF.
type lineScanner struct {
	*File
	bareCR bool  // a CR alone ends a line too, as on old Macs
	number int64 // of the line last peeked at
}

// peekLine returns the next line, its size with its line end, and whether it
// has one. It looks no further than it takes to know that a line is too long.
func (s *lineScanner) peekLine() (line []byte, size int, ended bool) {
	s.number++
	for seen := 0; ; {
		data := s.Peek(seen + 1)
		if i := s.indexEnd(data[seen:]); i >= 0 {
			return s.cutLine(data, seen+i)
		}
		if len(data) == seen || len(data) > s.Config.MaxLineBytes+len("\r") {
			return data, len(data), false
		}
		seen = len(data)
	}
}

func (s *lineScanner) indexEnd(data []byte) int {
	if s.bareCR {
		return bytes.IndexAny(data, "\r\n")
	}
	return bytes.IndexByte(data, '\n')
}

// cutLine returns the line whose end starts at data[end].
func (s *lineScanner) cutLine(data []byte, end int) (line []byte, size int, ended bool) {
	if data[end] == '\n' {
		return bytes.TrimSuffix(data[:end], []byte("\r")), end + 1, true
	}
	data = s.Peek(end + len("\r\n"))
	if hasPrefix(data[end:], "\r\n") {
		return data[:end], end + len("\r\n"), true
	}
	return data[:end], end + 1, true
}

// skipLine passes over a line of any length.
func (s *lineScanner) skipLine() {
	for data := s.Peek(1); len(data) > 0; data = s.Peek(1) {
		if i := s.indexEnd(data); i >= 0 {
			_, size, _ := s.cutLine(data, i)
			s.Discard(size)
			return
		}
		s.Discard(len(data))
	}
}

func (s *lineScanner) place() string { return fmt.Sprintf("line %d", s.number) }

func (s *lineScanner) fault(err error) error { return fmt.Errorf("%s: %w", s.place(), err) }

func (s *lineScanner) errTooLong(what string) error {
	return fmt.Errorf("the %s is over max_line_bytes (%d)", what, s.Config.MaxLineBytes)
}

func isBlank[T string | []byte](line T) bool {
	for i := range len(line) {
		if c := line[i]; c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return false
		}
	}
	return true
}
