package phase

import (
	"iter"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// RejectListed is a whole Apply for a stage that only drops documents. The
// tasks of its last round list them in their files of a kind: each file has a
// section for each shard, with a pair, in any order, whose Key is the position
// of a document in that shard, from 0.
func RejectListed(t *Task, in iter.Seq[refinedweb.Document], kind string, tasks int, reason string) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		sorter := t.Sorter()
		defer sorter.Close()
		err := t.Gather(kind, tasks, t.Index, t.Index+1, func(_ int, in *spill.Stream) error {
			for pair := range in.Pairs {
				sorter.Add(pair)
			}
			return nil
		})
		if err != nil {
			t.Fail(err)
			return
		}
		nextListed, stop := iter.Pull(sorter.Sorted)
		defer stop()
		listed, more := nextListed()
		var position uint64
		for doc := range in {
			drop := false
			for more && listed.Key == position {
				drop = true
				listed, more = nextListed()
			}
			position++
			if err := sorter.Err(); err != nil {
				t.Fail(err)
				return
			}
			if drop {
				t.Reject(doc, reason)
			} else if !yield(doc) {
				return
			}
		}
	}
}
