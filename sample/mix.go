package sample

// How a Mix runs.
//
// Every copy of a document that goes out has a key: a hash of the seed, the
// document's number in the whole input, and which copy it is. The output is in
// the order of keys, which is a uniform shuffle and follows from no file's name
// or size. The phases:
//
//	scan     packs each document, and notes its size
//	count    numbers the documents, and gives each pool of inputs its quota
//	draw     if a quota ends within a pool: sorts the pool's keys into bins
//	limit    finds, in one bin, the key at which the quota is full
//	scatter  puts the chosen copies into buckets by key
//	write    sorts one bucket after another, and cuts the stream into shards
//
// Without a shuffle there are no keys: a quota takes a pool's first documents,
// and write reads what scan packed.

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A Mix says which documents go to a trainer, how often, and in what order. The
// zero value, with a size for shards, shuffles them all.
type Mix struct {
	// NoShuffle keeps the order of the input.
	NoShuffle bool `json:"no_shuffle"`
	// Seed decides the shuffle, and which documents a quota takes.
	Seed uint64 `json:"seed"`
	// Validation is the share of documents, from 0 to 1, that is set aside. A
	// hash of its text decides for each, so the choice is the same in any corpus
	// and under any seed. No other setting repeats them or leaves them out.
	Validation float64 `json:"validation"`
	// MaxTokens, unless it is 0, is the most tokens of the training split. Only
	// whole documents are taken.
	MaxTokens int64 `json:"max_tokens"`
	// Weights, if any, gives each of a job's inputs its share of those tokens.
	// An input with too few for its share of MaxTokens is repeated. Without
	// MaxTokens, the mix is the largest that repeats no input.
	Weights []float64 `json:"weights"`
	// RepeatBy is a field, such as duplicate_count, or an expression that gives
	// the number of times that a document occurs: once, if it is null.
	// "fineweb2" stands for FineWeb 2's table of duplicate_count.
	RepeatBy string `json:"repeat_by"`
	// A split is cut into as few equal shards as keep each to about ShardTokens
	// or, if that is 0, ShardBytes before compression.
	ShardTokens int64 `json:"shard_tokens"`
	ShardBytes  int64 `json:"shard_bytes"`
}

// Validate reports every impossible setting.
func (m Mix) Validate() error {
	var errs []error
	if !(m.Validation >= 0 && m.Validation < 1) {
		errs = append(errs, fmt.Errorf("validation is %v: it must be a share below 1, such as 0.01", m.Validation))
	}
	if m.MaxTokens < 0 {
		errs = append(errs, errors.New("max_tokens is negative"))
	}
	if m.ShardTokens < 0 || m.ShardTokens == 0 && m.ShardBytes <= 0 {
		errs = append(errs, errors.New("the size of a shard must be above 0"))
	}
	for i, weight := range m.Weights {
		if !(weight > 0) || math.IsInf(weight, 0) {
			errs = append(errs, fmt.Errorf("the weight of input %d is %v: it must be a number above 0", i+1, weight))
		}
	}
	if _, err := compileRepeats(m.RepeatBy); err != nil {
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// A Format turns documents into records, and records into files.
type Format interface {
	// Pack makes a document's record. Many goroutines call it at once.
	Pack(refinedweb.Document, *refinedweb.Notes) (Record, error)
	// Create starts a shard, whose files' names for t.Output start with name.
	// tags are those of all records of the corpus, sorted.
	Create(t *phase.Task, name string, tags []string) (Shard, error)
}

// A Record is a document as a [Format] keeps it until its shard is written.
type Record struct {
	Data []byte
	// Tokens and Bytes are what it will take in a shard.
	Tokens, Bytes int64
	// Tags, of which a corpus must have few, tell of it what all shards need to know.
	Tags []string
}

// A Shard is a [refinedweb.Sink] for the data of records, which it must not keep.
type Shard interface {
	Write(data []byte) error
	Commit() error
	Abort()
}

// Stage returns a stage that ends a job by writing shards under train/ and
// validation/. info has its name, and the fingerprint of the format.
func (m Mix) Stage(info refinedweb.Info, format Format) refinedweb.Stage {
	if err := m.Validate(); err != nil {
		return refinedweb.Invalid(info.Name, err)
	}
	m.Weights = slices.Clone(m.Weights)
	repeats, _ := compileRepeats(m.RepeatBy)
	info.Fingerprint = fingerprint.Of(struct {
		Mix
		Format json.RawMessage `json:"output"`
	}{m, asJSON(info.Fingerprint)})
	return phase.New(info, &mixer{m, format, repeats})
}

// asJSON keeps the keys of a fingerprint, so that a job can say which one changed.
func asJSON(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

type mixer struct {
	Mix
	format  Format
	repeats *expression // or nil
}

// The kinds of file. Where one has a summary, that is its last section.
const (
	packedKind  = "packed"  // each document's entry and data
	entriesKind = "entries" // the entries alone; their totals
	quotasKind  = "quotas"  // a mixPlan
	binsKind    = "bins"    // keys and tokens, by pool and bin; the tokens of each
	limitsKind  = "limits"  // the mixPlan with its cutoffs
	bucketsKind = "buckets" // items, by split and bucket; the volume of each
)

// draws reports whether some documents may have to be chosen at random.
func (m *mixer) draws() bool { return !m.NoShuffle && (m.MaxTokens > 0 || len(m.Weights) > 0) }

func (m *mixer) planKind() string {
	if m.draws() {
		return limitsKind
	}
	return quotasKind
}

func (m *mixer) Plan(layout phase.Layout) phase.Plan {
	plan := phase.Plan{Final: true, ScanWrites: []string{packedKind, entriesKind}, Scratch: layout.Bytes}
	add := func(name string, tasks int, writes []string, reads ...string) {
		plan.Rounds = append(plan.Rounds, phase.Round{Name: name, Tasks: tasks, Reads: reads, Writes: writes})
	}
	add("count", 1, []string{quotasKind}, entriesKind)
	if m.draws() {
		add("draw", layout.Shards, []string{binsKind}, quotasKind, entriesKind)
		add("limit", 1, []string{limitsKind}, quotasKind, binsKind)
	}
	if m.NoShuffle {
		add("scatter", layout.Shards, []string{bucketsKind}, quotasKind, entriesKind)
		add("write", writeTasks(layout), nil, quotasKind, bucketsKind, packedKind)
		return plan
	}
	add("scatter", layout.Shards, []string{bucketsKind}, m.planKind(), packedKind)
	add("write", writeTasks(layout), nil, m.planKind(), bucketsKind)
	plan.Scratch *= 2
	return plan
}

func writeTasks(layout phase.Layout) int { return layout.Partitions(512<<20, 256) }

func (m *mixer) Reduce(t *phase.Task, round int) error {
	switch m.Plan(t.Layout).Rounds[round].Name {
	case "count":
		return m.count(t)
	case "draw":
		return m.draw(t)
	case "limit":
		return m.limit(t)
	case "scatter":
		return m.scatter(t)
	}
	return m.write(t)
}

// Apply is never called, as the stage is final.
func (*mixer) Apply(_ *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return in
}

// writeSummary puts a small value in a section of its own.
func writeSummary[T any](w *spill.Writer, section int, summary T) error {
	data, err := json.Marshal(summary)
	if err != nil {
		return err
	}
	w.Append(section, binary.AppendUvarint(nil, uint64(len(data))))
	w.Append(section, data)
	return nil
}

// readSummary reads the last section of a task's file.
func readSummary[T any](t *phase.Task, kind string, task int) (summary T, err error) {
	file, err := t.Open(kind, task)
	if err != nil {
		return summary, err
	}
	defer file.Close()
	in := file.Section(file.Sections() - 1)
	data := in.Next(nil, int(in.Uvarint()))
	if in.Err() != nil {
		return summary, in.Err()
	}
	err = json.Unmarshal(data, &summary)
	return summary, err
}
