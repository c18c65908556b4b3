package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
	"github.com/refinedweb-go/refinedweb/corpus/internal/warc"
)

// textCodec is OSCAR's plain text, in which a blank line ends a document.
func textCodec() Codec {
	return Codec{
		Format:       Text,
		Detect:       detectText,
		Read:         readText,
		NewWriter:    func(out *Output) (refinedweb.Sink, error) { return &textWriter{out: out}, nil },
		Compressible: true,
	}
}

// detectText goes by the name, since any file could pass for plain text. It
// leaves alone what is plainly something else under that name.
func detectText(name string, head []byte) bool {
	if codec := parseName(name).codec; codec == nil || codec.Format != Text || len(head) == 0 {
		return false
	}
	line := firstLine(head)
	_, notJSON := jsonl.AppendMembers(nil, line, jsonl.MaxDepth)
	isWARC := warc.Find(bytes.TrimLeft(head, blanks)) == 0
	return notJSON != nil && !isWARC && foreignMagic(head) == "" && !bytes.ContainsRune(line, 0)
}

// A textReader gathers lines into documents.
type textReader struct {
	lineScanner
	text    []byte // of the current document
	first   int64  // the number of its first line, or 0 between documents
	tooLong bool
}

func readText(f *File) error {
	t := textReader{lineScanner: lineScanner{File: f}}
	head := f.Peek(sniffBytes)
	t.bareCR = !bytes.ContainsRune(head[:min(len(head), sniffBytes)], '\n')
	for more := true; more; {
		line, size, ended := t.peekLine()
		var err error
		switch {
		case len(line) > f.Config.MaxLineBytes:
			t.add(line)
			t.skipLine()
		case !ended:
			more, err = t.lastLine(line)
		case isBlank(line):
			f.Discard(size)
			err = t.endDocument()
		default:
			t.add(line)
			f.Discard(size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *textReader) add(line []byte) {
	if t.first == 0 {
		t.first = t.number
		line = bytes.TrimPrefix(line, []byte(byteOrderMark)) // of a file that was joined on
	} else if !t.tooLong {
		t.text = append(t.text, '\n')
	}
	room := max(t.Config.MaxLineBytes-len(t.text), 0)
	if len(t.text)+len(line) > t.Config.MaxLineBytes {
		t.tooLong = true
	}
	t.text = append(t.text, line[:min(len(line), room)]...)
}

// lastLine takes what is left when the bytes run out, and reports whether more follow.
func (t *textReader) lastLine(line []byte) (more bool, err error) {
	if last := bytes.TrimSuffix(line, []byte(dosEndOfFile)); !isBlank(last) {
		t.add(last)
	}
	t.Discard(len(line))
	_, end := t.Read(nil)
	if err := t.Ended(t.place()); err != nil {
		return false, err
	}
	if errors.Is(end, io.EOF) || t.first == 0 {
		err = t.endDocument()
	} else {
		err = t.reject("cut_short", errors.New("the file is damaged in this document"))
	}
	if err != nil {
		return false, err
	}
	return t.Resume(t.place())
}

func (t *textReader) endDocument() error {
	switch {
	case t.first == 0:
		return nil
	case t.tooLong:
		t.text = t.text[:min(len(t.text), t.Config.MaxLineBytes, keptBytes)]
		return t.reject("too_large", t.errTooLong("document, which only a blank line ends,"))
	case !jsonl.IsUTF8(t.text):
		return t.reject("bad_utf8", errNotUTF8)
	}
	doc := refinedweb.Document{Text: string(t.text), Origin: refinedweb.Origin{Position: t.first}}
	t.reset()
	return t.Emit(doc)
}

func (t *textReader) reject(reason string, cause error) error {
	defer t.reset()
	doc := refinedweb.Document{Origin: refinedweb.Origin{Position: t.first}}
	return t.RejectBad(doc, t.text, reason, fmt.Errorf("line %d: %w", t.first, cause))
}

func (t *textReader) reset() {
	t.text = t.text[:0]
	t.first = 0
	t.tooLong = false
}

// A textWriter writes each text and then a blank line. It leaves out the blank
// lines inside a text, which would split it in two.
type textWriter struct {
	out   *Output
	lines []byte
}

func (w *textWriter) Write(doc refinedweb.Document) error {
	w.lines = w.lines[:0]
	for line := range strings.SplitSeq(jsonl.ValidUTF8(doc.Text), "\n") {
		if !isBlank(line) {
			w.lines = append(w.lines, line...)
			w.lines = append(w.lines, '\n')
		}
	}
	w.lines = append(w.lines, '\n')
	_, err := w.out.Write(w.lines)
	return err
}

func (w *textWriter) Commit() error { return nil }

func (w *textWriter) Abort() {}
