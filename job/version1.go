package job

// In version 1 of a job's files, each task took one input, and nothing named the
// release. Such files are read into today's form.

import (
	"strings"

	"github.com/refinedweb-go/refinedweb/job/internal/tally"
)

// firstRelease is the one that wrote version 1.
const firstRelease = "9760f5b"

func (m *manifest) migrate() {
	m.Version = formatVersion
	m.Release = firstRelease
	m.UsualSize = crawlFileSize
	m.Batches = singles(len(m.Inputs))
	m.ProtectedBatches = singles(len(m.Protected))
	m.Stages = map[string]StageVersion{}
	for key := range m.Settings {
		if name, ok := strings.CutPrefix(key, stagePrefix); ok {
			m.Stages[name] = StageVersion{1, firstRelease}
		}
	}
}

// singles returns a batch for each of so many inputs.
func singles(inputs int) []batch {
	var batches []batch
	for i := range inputs {
		batches = append(batches, batch{First: i, Count: 1})
	}
	return batches
}

// A firstMark is a mark of version 1.
type firstMark struct {
	inputMark
	ShardBytes int64 `json:"shard_bytes"`
}

// migrate returns the mark in today's form, with a shard that has no name yet.
func (old firstMark) migrate(counted *tally.Tally) *mark {
	if counted != nil && old.Read != nil {
		old.DocsIn = counted.Stage(sourceName).DocsIn
		old.BytesIn = counted.Stage(sourceName).BytesIn
	}
	return &mark{Version: 1, Inputs: []inputMark{old.inputMark}, Shards: []Shard{{Bytes: old.ShardBytes, Empty: old.Passed == 0}}}
}

// nameShard completes a migrated mark. Only the last pass wrote shards.
func (w *workspace) nameShard(m *mark, phase string, task int) {
	if w.isLastPass(phase) {
		m.Shards[0].Name = w.manifest.Inputs[task].Shard
	} else {
		m.Shards = nil
	}
}
