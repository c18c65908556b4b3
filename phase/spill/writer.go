// Package spill keeps on disk what does not fit in memory: checksummed files of
// numbered sections, and a sorter on top of them.
//
// A section is a stream of bytes. The writer takes them for any section in any
// order and, whenever its buffer is full, writes a run, in which they stand by
// section. So one task can leave data for thousands of others in one file, and
// each of those reads only its own. All numbers are little-endian:
//
//	file   = "RWSP" u32(version) run* footer
//	run    = block* entry*     one entry for each section's start, and one for the end
//	block  = u32(length) u64(sum of data) data
//	entry  = u64(offset) u64(sum of offset)
//	footer = u64(offset of a run's entries)* u32(runs) u32(sections) u64(sum of footer)
//
// Each sum is XXH3, seeded with the offset at which its block, entry or footer
// starts, so that data in the wrong place fails too.
package spill

import (
	"bufio"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

const (
	magic       = "RWSP"
	version     = 1
	headerSize  = 8
	blockHeader = 12
	blockSize   = 64 << 10
	entrySize   = 16
	footerTail  = 16
)

var le = binary.LittleEndian

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 2*blockSize) }}

// A Writer makes a spill file. Its first error is returned by Err and Commit.
type Writer struct {
	// Durable makes Commit flush to disk, for files that outlive their job.
	Durable bool

	file     *atomicfile.File
	out      *bufio.Writer
	offset   uint64
	sections [][]byte
	held     int64
	limit    int64
	tables   []byte // the footer's offsets
	err      error
}

// Create starts a file of the given number of sections, which appears at path
// on Commit. The writer holds about memory bytes at most.
func Create(path string, sections int, memory int64) (*Writer, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, out: writers.Get().(*bufio.Writer), sections: make([][]byte, sections)}
	// Half, as slices grow in leaps; and never so little that tables outweigh data.
	w.limit = max(memory/2, int64(sections)*4*entrySize)
	w.out.Reset(file)
	w.write(le.AppendUint32([]byte(magic), version))
	return w, nil
}

// Append adds data to a section. The data of one call stays together.
func (w *Writer) Append(section int, data []byte) {
	w.sections[section] = append(w.sections[section], data...)
	w.hold(len(data))
}

// AppendPair adds a pair to a section, for [Stream.Pairs].
func (w *Writer) AppendPair(section int, p Pair) {
	w.sections[section] = le.AppendUint64(le.AppendUint64(w.sections[section], p.Key), p.Value)
	w.hold(pairSize)
}

func (w *Writer) hold(n int) {
	w.held += int64(n)
	if w.held >= w.limit {
		w.writeRun()
	}
}

func (w *Writer) writeRun() {
	starts := make([]uint64, 0, len(w.sections)+1)
	var scratch [entrySize]byte
	var capacity int64
	for i, data := range w.sections {
		starts = append(starts, w.offset)
		for block := range slices.Chunk(data, blockSize) {
			w.write(le.AppendUint64(le.AppendUint32(scratch[:0], uint32(len(block))), xxh3.HashSeed(block, w.offset)))
			w.write(block)
		}
		w.sections[i] = data[:0]
		capacity += int64(cap(data))
	}
	w.tables = le.AppendUint64(w.tables, w.offset)
	for _, start := range append(starts, w.offset) {
		w.writeSummed(le.AppendUint64(scratch[:0], start))
	}
	w.held = 0
	if capacity > 2*w.limit { // sections that fill by turns would each keep a full buffer
		clear(w.sections)
	}
}

func (w *Writer) writeSummed(data []byte) {
	w.write(le.AppendUint64(data, xxh3.HashSeed(data, w.offset)))
}

func (w *Writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
	}
	w.offset += uint64(len(data))
}

// Err returns the first error so far, so that a long loop can stop on a full disk.
func (w *Writer) Err() error { return w.err }

// Commit finishes the file and publishes it.
func (w *Writer) Commit() error {
	defer w.Abort()
	if w.held > 0 {
		w.writeRun()
	}
	runs := uint32(len(w.tables) / 8)
	w.writeSummed(le.AppendUint32(le.AppendUint32(w.tables, runs), uint32(len(w.sections))))
	if w.err == nil {
		w.err = w.out.Flush()
	}
	switch {
	case w.err != nil:
		return w.err
	case w.Durable:
		return w.file.Commit()
	default:
		return w.file.CommitScratch()
	}
}

// Abort removes the file. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if w.out != nil {
		w.out.Reset(nil)
		writers.Put(w.out)
		w.out, w.sections = nil, nil
		w.file.Abort()
	}
}
