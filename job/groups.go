package job

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/job/internal/filename"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	// maxGroups is the most values in one input. A field with more, such as the
	// URL, would make a file of each document.
	maxGroups = 1 << 16
	// groupSections is how many values get a section of their own; more share.
	groupSections = 1 << 10
)

// A groupSink writes an input's shard in the folder of each value of SplitBy.
// It sorts the documents by value on disk, and so has one shard open at a time.
type groupSink struct {
	ctx     context.Context
	t       *task
	in      input
	written *[]Shard

	numbers map[string]int // of the values
	values  []string
	sorted  *spill.Writer
	record  []byte
}

func (t *task) newGroupSink(ctx context.Context, in input, written *[]Shard) refinedweb.Sink {
	return &groupSink{ctx: ctx, t: t, in: in, written: written, numbers: map[string]int{}}
}

func (s *groupSink) path() string { return filepath.Join(s.t.Dir, "groups") }

func (s *groupSink) Write(doc refinedweb.Document) (err error) {
	if s.sorted == nil {
		s.sorted, err = spill.Create(s.path(), groupSections, min(s.t.Memory/8, 32<<20))
		if err != nil {
			return err
		}
	}
	value := doc.Fields.Group(s.t.w.SplitBy)
	number, known := s.numbers[value]
	if !known {
		number = len(s.values)
		if number == maxGroups {
			return fmt.Errorf("%s: the field %q has more than %s values, and each would get a folder", s.in.Name, s.t.w.SplitBy, display.Count(maxGroups))
		}
		s.values = append(s.values, strings.Clone(value)) // a clone, so as not to pin the record
		s.numbers[s.values[number]] = number
	}
	s.record = phase.AppendDocument(binary.AppendUvarint(s.record[:0], uint64(number)), doc)
	s.sorted.Append(number%groupSections, s.record)
	return s.sorted.Err()
}

func (s *groupSink) Commit() error {
	if s.sorted == nil {
		return nil
	}
	if err := s.sorted.Commit(); err != nil {
		return err
	}
	defer os.Remove(s.path())
	sorted, err := spill.Open(s.path())
	if err != nil {
		return err
	}
	defer sorted.Close()
	taken := filename.Set{}
	for number, value := range s.values {
		if err := s.writeGroup(s.nameOf(value, taken), number, sorted.Section(number%groupSections)); err != nil {
			return err
		}
	}
	return nil
}

// nameOf takes a name for a value's shard. Values that differ only in case may
// share a folder, so the later gets a number: one that gives it no other input's name.
func (s *groupSink) nameOf(value string, taken filename.Set) string {
	folder := filename.Folder(value) + "/"
	for {
		name := taken.Take(folder + s.in.Shard)
		shard := strings.TrimPrefix(name, folder)
		isItsShard := func(in input) bool { return strings.EqualFold(in.Shard, shard) }
		if shard == s.in.Shard || !slices.ContainsFunc(s.t.w.manifest.Inputs, isItsShard) {
			return name
		}
	}
}

func (s *groupSink) writeGroup(name string, number int, section *spill.Stream) error {
	shard := s.t.newShardFile(s.ctx, name, s.in, s.written)
	defer shard.Abort()
	for section.More() {
		owner := section.Uvarint()
		doc, err := phase.ReadDocument(section)
		if err == nil && owner == uint64(number) {
			err = shard.Write(doc)
		}
		if err := cmp.Or(err, context.Cause(s.ctx)); err != nil {
			return err
		}
	}
	if err := section.Err(); err != nil {
		return err
	}
	return shard.Commit()
}

func (s *groupSink) Abort() {
	if s.sorted != nil {
		s.sorted.Abort()
	}
}
