package minhash

// In all of the stage's files, numbers are uvarints unless they are marked, and
// a string is its length and its bytes.

import (
	"encoding/binary"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// smallBuffer is the memory of a writer whose file has few sections.
const smallBuffer = 1 << 20

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

func appendString[T string | []byte](dst []byte, s T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// readString reads a string into buffer, if it fits.
func readString(buffer []byte, in *spill.Stream) []byte {
	return in.Next(buffer[:0], int(in.Uvarint()))
}

// mismatch is the error for a sound file that does not belong with the others.
func mismatch(t *phase.Task, kind string, task int) error {
	return &spill.CorruptError{Path: t.Path(kind, task), Problem: "does not belong with the run's other files"}
}
