// Package tokenfile writes documents' tokens in the formats that trainers read.
//
// In every format the main file holds the documents' tokens end to end, as
// little-endian numbers of 16 or 32 bits. The formats differ in what surrounds them:
//
//	tokens    NAME.bin  nothing, as OLMo and nanoGPT map it
//	llmc      NAME.bin  a header of 256 int32: magic, version, tokens, zeros
//	megatron  NAME.bin  NAME.idx: each document's length and offset
//	nanotron  NAME.ds   NAME.ds.index: each document's end, in tokens, as a uint64;
//	                    NAME.ds.metadata: the tokenizer and the count;
//	                    NAME.ds.loss, on request: a byte a token, 0 where it is masked
package tokenfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// A Format is a trainer's way to store tokens.
type Format string

// The formats.
const (
	Tokens   Format = "tokens"
	Megatron Format = "megatron"
	Nanotron Format = "nanotron"
	LLMC     Format = "llmc"
)

// Formats lists the formats.
func Formats() []Format { return []Format{Tokens, Megatron, Nanotron, LLMC} }

// Width returns the bytes that a token takes under a vocabulary of the given size.
func Width(vocabulary int) int {
	if vocabulary <= 1<<16 {
		return 2
	}
	return 4
}

var le = binary.LittleEndian

// Append appends ids to dst as the files hold them.
func Append(dst []byte, ids []uint32, width int) []byte {
	start := len(dst)
	dst = slices.Grow(dst, len(ids)*width)[:start+len(ids)*width]
	out := dst[start:]
	if width == 4 {
		for i, id := range ids {
			le.PutUint32(out[4*i:], id)
		}
		return dst
	}
	for ; len(ids) >= 4; ids, out = ids[4:], out[8:] {
		le.PutUint64(out, uint64(ids[0])|uint64(ids[1])<<16|uint64(ids[2])<<32|uint64(ids[3])<<48)
	}
	for i, id := range ids {
		le.PutUint16(out[2*i:], uint16(id))
	}
	return dst
}

// A Config describes a set of files.
type Config struct {
	Format Format
	// Width is the bytes of a token: 2 or 4. See [Width].
	Width int
	// Tokenizer is the name under which nanotron is to load the tokenizer.
	Tokenizer string
	// Loss asks for a loss mask, which only nanotron's format has.
	Loss bool
}

// Validate reports whether such files can be written.
func (c Config) Validate() error {
	switch {
	case !slices.Contains(Formats(), c.Format):
		return fmt.Errorf("there is no token format %q", c.Format)
	case c.Width != 2 && c.Width != 4:
		return fmt.Errorf("a token takes 2 or 4 bytes, not %d", c.Width)
	case c.Loss && c.Format != Nanotron:
		return fmt.Errorf("the format %s has no loss mask", c.Format)
	case strings.ContainsAny(c.Tokenizer, "|\r\n"):
		return fmt.Errorf("nanotron cannot read the tokenizer's name %q, as it holds a bar or a line break", c.Tokenizer)
	}
	return nil
}

// A Writer writes one main file and its companions, in fixed memory.
type Writer struct {
	config            Config
	path              func(extension string) string
	files             []*file
	main, index, loss *file // the last two may be nil
	documents, tokens int64
}

type file struct {
	*bufio.Writer // which keeps its first error, for Flush
	disk          *atomicfile.File
}

// Create starts the files. path says where the file with an extension, such as
// ".bin", is to appear on Commit.
func (c Config) Create(path func(extension string) string) (*Writer, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	w := &Writer{config: c, path: path}
	if err := w.start(); err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

func (w *Writer) start() (err error) {
	switch w.config.Format {
	case Nanotron:
		return w.startNanotron()
	case Megatron:
		return w.startMegatron()
	case LLMC:
		w.main, err = w.create(".bin", llmcHeaderBytes)
	default:
		w.main, err = w.create(".bin", 0)
	}
	return err
}

// create starts a file with room for a header.
func (w *Writer) create(extension string, header int) (*file, error) {
	disk, err := atomicfile.Create(w.path(extension))
	if err != nil {
		return nil, err
	}
	f := &file{bufio.NewWriterSize(disk, 256<<10), disk}
	w.files = append(w.files, f)
	_, err = f.Write(make([]byte, header))
	return f, err
}

// Write adds a document's tokens, as [Append] gives them. loss has a byte for
// each token, 1 to learn from it and 0 not to; if it is empty, all count.
func (w *Writer) Write(tokens, loss []byte) error {
	count := len(tokens) / w.config.Width
	if len(tokens)%w.config.Width != 0 || len(loss) > 0 && len(loss) != count {
		return fmt.Errorf("%d bytes are not whole tokens that fit a loss mask of %d", len(tokens), len(loss))
	}
	w.documents++
	w.tokens += int64(count)
	if _, err := w.main.Write(tokens); err != nil {
		return err
	}
	switch w.config.Format {
	case Nanotron:
		return w.indexNanotron(count, loss)
	case Megatron:
		return w.indexMegatron(count)
	}
	return nil
}

// Commit finishes and publishes the files, the main one last.
func (w *Writer) Commit() error {
	defer w.Abort()
	if err := w.finish(); err != nil {
		return err
	}
	for _, f := range slices.Backward(w.files) {
		if err := f.Flush(); err != nil {
			return err
		}
		if err := f.disk.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) finish() error {
	switch w.config.Format {
	case Nanotron:
		return w.finishNanotron()
	case Megatron:
		return w.finishMegatron()
	case LLMC:
		return w.finishLLMC()
	}
	return nil
}

// Abort removes the files. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	for _, f := range w.files {
		f.disk.Abort()
	}
}

// setHeader fills the room at the start of a file.
func (f *file) setHeader(header []byte) error {
	flushed := f.Flush()
	_, err := f.disk.WriteAt(header, 0)
	return errors.Join(flushed, err)
}

func (f *file) writeUint64(x int64) error {
	_, err := f.Write(le.AppendUint64(f.AvailableBuffer(), uint64(x)))
	return err
}
