package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// ARCMagic starts the first record of an ARC file, which describes the file.
const ARCMagic = "filedesc://"

// An ARCReader reads the Internet Archive's ARC format, which WARC replaced, as
// if it were WARC. A record is a header line, a block and a line end:
//
//	URL address date type length LF  block  LF
//
// Version 2 has five more fields before the length. The length is believed only
// if a header line, or the end of the file, follows the block. Otherwise the
// reader goes on at the next header line after the start of the block.
type ARCReader struct {
	In        Input
	MaxHeader int
	MaxBlock  int

	record Record
}

// Next is like [Reader.Next].
func (r *ARCReader) Next() (*Record, error) {
	if !skipLineEnds(r.In) {
		return nil, io.EOF
	}
	rec := &r.record
	*rec = Record{Offset: r.In.Offset()}
	line, ended := r.peekLine(0)
	size := len(line)
	switch {
	case !ended && size < r.MaxHeader:
		return rec, r.skip(fmt.Errorf("%w inside a header", ErrCut))
	case !rec.parseARC(line):
		return rec, r.skip(fmt.Errorf("a record starts with %.40q, not with an ARC header", line))
	case rec.Type == "warcinfo":
		r.skipDescription()
		return rec, nil
	case rec.Length > int64(r.MaxBlock):
		return rec, r.skipBlock(size)
	}
	end := size + int(rec.Length)
	switch {
	case len(r.In.Peek(end)) < end:
		return rec, r.skip(errRemain(rec))
	case !r.In.Sound(end):
		return rec, r.skip(errCorrupt)
	case !r.endsAt(end):
		return rec, r.skip(errLength(rec))
	}
	rec.Raw = r.In.Peek(end)[:end]
	rec.Block = rec.Raw[size:]
	r.In.Discard(end)
	return rec, nil
}

// skipDescription passes over the file's first record. Writers disagree on what
// its length counts, so it ends at the next header, even a garbled one.
func (r *ARCReader) skipDescription() {
	for first := true; ; first = false {
		line, _ := r.peekLine(0)
		if len(line) == 0 || !first && startsRecord(line) {
			return
		}
		r.In.Discard(len(line))
	}
}

// startsRecord is for a line that could be the XML in a file's description too,
// where a line may start with a URL.
func startsRecord(line []byte) bool {
	const leastFields = 5
	fields := bytes.Fields(line)
	isGarbled := len(fields) >= leastFields && startsWithURL(line) && isDigit(fields[len(fields)-1][0]) && !bytes.ContainsRune(line, '>')
	return isGarbled || new(Record).parseARC(line)
}

func startsWithURL(line []byte) bool {
	url, _, _ := bytes.Cut(line, []byte(" "))
	return bytes.Contains(url, []byte("://")) && !bytes.ContainsAny(url, `<"`)
}

// skipBlock passes over a block that is too large to hold, and keeps its start.
// If its length proves wrong, any records that it covered are lost.
func (r *ARCReader) skipBlock(headerSize int) error {
	rec := &r.record
	room := headerSize + min(r.MaxBlock, keptBytes)
	data := r.In.Peek(room)
	rec.Raw = bytes.Clone(data[:min(len(data), room)])
	rec.Block = rec.Raw[headerSize:]
	r.In.Discard(headerSize)
	if !discard(r.In, rec.Length-1) || len(r.In.Peek(1)) == 0 { // endsAt needs the last byte
		return errRemain(rec)
	}
	if !r.endsAt(1) {
		return r.skip(errLength(rec))
	}
	r.In.Discard(1)
	return nil
}

// peekLine returns the line at offset start of the unread input with its line
// end, or at most MaxHeader bytes of it.
func (r *ARCReader) peekLine(start int) (line []byte, ended bool) {
	for seen := 0; ; seen = len(line) {
		line = r.In.Peek(start + seen + 1)[start:]
		line = line[:min(len(line), r.MaxHeader)]
		if i := bytes.IndexByte(line[seen:], '\n'); i >= 0 {
			return line[:seen+i+1], true
		}
		if len(line) == seen {
			return line, false
		}
	}
}

// endsAt reports whether the next record or the end of the input comes at end,
// after any line ends. A header that is garbled after its URL will do.
func (r *ARCReader) endsAt(end int) bool {
	after := r.In.Peek(end + lookahead)[end:]
	gap := lineEnds(after[:min(len(after), lookahead)])
	line, ended := r.peekLine(end + gap)
	if !ended && len(line) < r.MaxHeader { // the file ends, perhaps inside a header
		return gap > 0 || len(line) == 0
	}
	if gap == 0 { // a length that is too long can end inside the next URL
		startsWhole := r.In.Peek(end)[end-1] == '\n' || bytes.HasPrefix(line, []byte("http"))
		return startsWhole && new(Record).parseARC(line)
	}
	return startsWithURL(line) || new(Record).parseARC(line)
}

// skip passes over a line, and those after it up to the next header. It returns
// the fault, which is ErrLost too if that was more than a record can hold.
func (r *ARCReader) skip(fault error) error {
	rec := &r.record
	room := r.MaxHeader + r.MaxBlock
	for first := true; ; first = false {
		line, _ := r.peekLine(0)
		if len(line) == 0 || !first && new(Record).parseARC(line) {
			break
		}
		rec.Raw = append(rec.Raw, line[:min(len(line), room-len(rec.Raw))]...)
		r.In.Discard(len(line))
	}
	if !errors.Is(fault, ErrCut) && int64(len(rec.Raw)) < r.In.Offset()-rec.Offset {
		return fmt.Errorf("%w: %w", ErrLost, fault)
	}
	return fault
}

// parseARC fills in the record from a header line, and reports whether it is one.
// URLs and types may hold spaces, so the address and date mark where the URL ends.
func (rec *Record) parseARC(line []byte) bool {
	line = trim(line)
	if len(line) == 0 || !isDigit(line[len(line)-1]) {
		return false
	}
	words := strings.Split(string(line), " ")
	length, err := strconv.ParseUint(words[len(words)-1], 10, 63)
	if err != nil || !strings.Contains(words[0], ":") {
		return false
	}
	for i := 2; i < len(words)-1; i++ {
		date, ok := parseARCDate(words[i])
		if !ok {
			continue
		}
		rec.URI = strings.Join(words[:i-1], "%20")
		rec.Date = date.Format(time.RFC3339)
		rec.Length = int64(length)
		rec.Type = "response"
		if strings.HasPrefix(rec.URI, ARCMagic) {
			rec.Type = "warcinfo"
		}
		if i+1 < len(words)-1 {
			rec.ContentType = words[i+1]
		}
		return true
	}
	return false
}

// parseARCDate takes YYYYMMDDhhmmss, which old crawlers cut to the minute or
// followed with fractions of a second.
func parseARCDate(word string) (time.Time, bool) {
	const layout = "20060102150405"
	if len(word) < len(layout)-2 || strings.Trim(word, "0123456789") != "" {
		return time.Time{}, false
	}
	date, err := time.Parse(layout, (word + "00")[:len(layout)])
	return date, err == nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
