package minhash

// A links file has one section, of groups of linked documents in rising order:
//
//	group = (first<<1 | 1) ((next - previous) << 1)*
//
// Which links are in it depends on the memory, but the clusters they form do not.

import (
	"math"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

type linksWriter struct {
	out         *spill.Writer
	first, last uint64 // of the group being written
	record      []byte
}

func newLinksWriter(out *spill.Writer) *linksWriter {
	return &linksWriter{out: out, last: math.MaxUint64}
}

func (w *linksWriter) write(earlier, later uint64) {
	w.record = w.record[:0]
	if earlier != w.first || later <= w.last {
		w.record = appendNumbers(w.record, earlier<<1|1)
		w.first = earlier
		w.last = earlier
	}
	w.record = appendNumbers(w.record, (later-w.last)<<1)
	w.last = later
	w.out.Append(0, w.record)
}

// readLinks visits the linked documents in the files of so many tasks, group by group.
func readLinks(t *phase.Task, tasks int, docs numbering, visit func(doc uint64, isFirst bool)) error {
	return t.Gather(linksKind, tasks, 0, 1, func(task int, in *spill.Stream) error {
		var doc uint64
		for seen := 1; in.More(); seen++ {
			number := in.Uvarint()
			isFirst := number&1 == 1
			if isFirst {
				doc = 0
			}
			doc += number >> 1
			if doc >= docs.total {
				return mismatch(t, linksKind, task)
			}
			visit(doc, isFirst)
			if seen%checkEvery == 0 && t.Err() != nil {
				return t.Err()
			}
		}
		return nil
	})
}
