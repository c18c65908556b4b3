package tokenfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/dustin/go-humanize"
)

const (
	llmcHeaderBytes = 256 * 4
	// maxLLMCTokens is the most tokens that llm.c's header can count.
	maxLLMCTokens = math.MaxInt32
)

// finishLLMC writes the header that llm.c has for GPT-2's 16 bits, or for Llama 3's 32.
func (w *Writer) finishLLMC() error {
	if w.tokens > maxLLMCTokens {
		return fmt.Errorf("a file for llm.c holds at most %d tokens, and this one has %d", maxLLMCTokens, w.tokens)
	}
	magic, version := uint32(20240520), uint32(1)
	if w.config.Width == 4 {
		magic, version = 20240801, 7
	}
	header := le.AppendUint32(nil, magic)
	header = le.AppendUint32(header, version)
	return w.main.setHeader(le.AppendUint32(header, uint32(w.tokens)))
}

// Megatron's index is a header, and then three arrays: each sequence's tokens as
// an int32, each sequence's offset in bytes as an int64, and the sequence at which
// each document starts, with one more for the end. A document is one sequence.
const (
	megatronMagic       = "MMIDIDX\x00\x00"
	megatronVersion     = 1
	megatronHeaderBytes = len(megatronMagic) + 8 + 1 + 8 + 8
	megatronInt32       = 4 // codes of the tokens' type
	megatronUint16      = 8
)

func (w *Writer) startMegatron() (err error) {
	w.main, err = w.create(".bin", 0)
	if err == nil {
		w.index, err = w.create(".idx", megatronHeaderBytes)
	}
	return err
}

func (w *Writer) indexMegatron(tokens int) error {
	if tokens > math.MaxInt32 {
		return fmt.Errorf("a document for Megatron has at most %d tokens", math.MaxInt32)
	}
	_, err := w.index.Write(le.AppendUint32(w.index.AvailableBuffer(), uint32(tokens)))
	return err
}

func (w *Writer) finishMegatron() error {
	code := byte(megatronUint16)
	if w.config.Width == 4 {
		code = megatronInt32
	}
	header := le.AppendUint64([]byte(megatronMagic), megatronVersion)
	header = append(header, code)
	header = le.AppendUint64(header, uint64(w.documents))
	header = le.AppendUint64(header, uint64(w.documents+1))
	if err := w.index.setHeader(header); err != nil {
		return err
	}

	// The offsets follow from the lengths, which are read back rather than held.
	lengths := bufio.NewReader(io.NewSectionReader(w.index.disk, int64(megatronHeaderBytes), 4*w.documents))
	var length [4]byte
	var offset int64
	for range w.documents {
		if _, err := io.ReadFull(lengths, length[:]); err != nil {
			return err
		}
		_ = w.index.writeUint64(offset) // Commit gets any error
		offset += int64(le.Uint32(length[:])) * int64(w.config.Width)
	}
	for sequence := range w.documents + 1 {
		_ = w.index.writeUint64(sequence)
	}
	return nil
}

func (w *Writer) startNanotron() (err error) {
	w.main, err = w.create(".ds", 0)
	if err == nil {
		w.index, err = w.create(".ds.index", 0)
	}
	if err == nil && w.config.Loss {
		w.loss, err = w.create(".ds.loss", 0)
	}
	return err
}

var allLearnt = bytes.Repeat([]byte{1}, 4096)

func (w *Writer) indexNanotron(tokens int, loss []byte) error {
	if w.loss != nil {
		_, _ = w.loss.Write(loss) // Commit gets any error
		for rest := tokens - len(loss); rest > 0; rest -= len(allLearnt) {
			_, _ = w.loss.Write(allLearnt[:min(rest, len(allLearnt))])
		}
	}
	return w.index.writeUint64(w.tokens)
}

func (w *Writer) finishNanotron() error {
	metadata, err := w.create(".ds.metadata", 0)
	if err != nil {
		return err
	}
	readable := humanize.SIWithDigits(float64(w.tokens), 2, "T")
	_, err = fmt.Fprintf(metadata, "%s|%d\n%d\n%s", w.config.Tokenizer, w.config.Width, w.tokens, readable)
	return err
}
