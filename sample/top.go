package sample

// Top is an external selection. Scan writes each document's group and rank. One
// task sorts them on disk, best first, and notes the last document of each group
// that stays: its cutoff. Apply works out each rank again, and keeps the
// documents that do not sort after their group's cutoff.

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/big"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// Top keeps the documents with the highest values in the whole corpus, or in
// each of its groups. Of equal values the earlier stays, and documents without
// a value come last.
type Top struct {
	Keep string `toml:"keep" json:"keep" comment:"How many documents to keep: a share such as '10%', which is rounded up, or a number."`
	By   string `toml:"by" json:"by" comment:"The field to rank by, or an expression such as '-perplexity'. The highest stay."`
}

// Validate reports settings that are impossible. The zero value is not.
func (t Top) Validate() error {
	if t == (Top{}) {
		return nil
	}
	_, err := t.load()
	return err
}

// Stage returns the stage "top", which keeps the input's order. It rejects
// documents as "below_top".
func (t Top) Stage() refinedweb.Stage {
	const name = "top"
	algorithm, err := t.load()
	if err != nil {
		return refinedweb.Invalid(name, err)
	}
	return phase.New(refinedweb.Info{Name: name, Fingerprint: fingerprint.Of(t), Advice: showCutoff}, algorithm)
}

type top struct {
	by      string
	value   *expression
	amount  *big.Rat // a number of documents, or a share
	isShare bool
}

func (t Top) load() (*top, error) {
	number, isShare := strings.CutSuffix(strings.TrimSpace(t.Keep), "%")
	amount, ok := new(big.Rat).SetString(strings.TrimSpace(number))
	hundred := big.NewRat(100, 1)
	switch {
	case !ok, amount.Sign() <= 0, isShare && amount.Cmp(hundred) > 0, !isShare && (!amount.IsInt() || !amount.Num().IsInt64()):
		return nil, fmt.Errorf("keep (--top) is %q: want a share up to 100%%, such as 10%%, or a number of documents", t.Keep)
	case t.By == "":
		return nil, errors.New("by (--by) is empty: name the field to rank by")
	case isShare:
		amount.Quo(amount, hundred)
	}
	value, err := compile(t.By)
	if err != nil {
		return nil, fmt.Errorf("by: %w", err)
	}
	return &top{t.By, value, amount, isShare}, nil
}

// quota returns how many of a group's documents stay.
func (s *top) quota(documents int64) int64 {
	if !s.isShare {
		return min(s.amount.Num().Int64(), documents)
	}
	product := new(big.Int).Mul(s.amount.Num(), big.NewInt(documents))
	whole, remainder := product.QuoRem(product, s.amount.Denom(), new(big.Int))
	return whole.Int64() + int64(remainder.Sign())
}

// The kinds of file.
const (
	// ranksKind has a pair for each document: the hash of its group, and its rank.
	ranksKind = "ranks"
	// cutoffsKind has a section for each shard, with the number of its first
	// document. A last one has two pairs for each group: its hash, and its cutoff.
	cutoffsKind = "cutoffs"
)

func (*top) Plan(layout phase.Layout) phase.Plan {
	const pairBytes, usualText = 16, 3000
	cut := phase.Round{Name: "cut", Tasks: 1, Reads: []string{ranksKind}, Writes: []string{cutoffsKind}}
	return phase.Plan{
		ScanWrites: cut.Reads,
		Rounds:     []phase.Round{cut},
		ApplyReads: cut.Writes,
		Scratch:    2 * pairBytes * cmp.Or(layout.Documents, layout.Bytes/usualText),
	}
}

// valueOf returns a document's value, or NaN if it has none.
func valueOf(e *evaluator, doc refinedweb.Document) (float64, error) {
	result, err := e.evaluate(doc)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", doc.Origin, err)
	}
	switch x := result.(type) {
	case nil:
		return math.NaN(), nil
	case float64:
		return x, nil
	case int:
		return float64(x), nil
	case int64:
		return float64(x), nil
	}
	return 0, mistake("%s: the value to rank by is %.40q, and must be a number", doc.Origin, fmt.Sprint(result))
}

const (
	signBit = 1 << 63
	noValue = math.MaxUint64 // the last rank
)

// rankOf maps values to integers that sort the other way: the highest first.
func rankOf(value float64) uint64 {
	switch {
	case math.IsNaN(value):
		return noValue
	case value < 0:
		return math.Float64bits(value)
	}
	return signBit - 1 - math.Float64bits(math.Abs(value)) // Abs makes -0 equal 0
}

// valueAt undoes rankOf.
func valueAt(rank uint64) float64 {
	if rank >= signBit {
		return math.Float64frombits(rank)
	}
	return math.Float64frombits(signBit - 1 - rank)
}

// A place sorts a document by group, rank and number. Its 128 bits are 17 for
// the group's index, which covers [refinedweb.MaxGroups], 64 and 47.
type place spill.Pair

const (
	groupBits  = 17
	numberBits = 64 - groupBits
)

func placeOf(group, rank, number uint64) place {
	return place{Key: group<<numberBits | rank>>groupBits, Value: rank<<numberBits | number}
}

func (p place) group() uint64 { return p.Key >> numberBits }
func (p place) rank() uint64  { return p.Key<<groupBits | p.Value>>numberBits }

func (p place) after(q place) bool { return p.Key > q.Key || p.Key == q.Key && p.Value > q.Value }

func (s *top) Scan(t *phase.Task, in iter.Seq[refinedweb.Document]) error {
	return t.Write(ranksKind, 1, func(out *spill.Writer) error {
		e := s.value.newEvaluator()
		spelling := s.value.newSpellCheck()
		for doc := range in {
			value, err := valueOf(e, doc)
			if err := cmp.Or(err, spelling.see(doc)); err != nil {
				return err
			}
			out.AppendPair(0, spill.Pair{Key: xxh3.HashString(t.Group(doc)), Value: rankOf(value)})
		}
		return nil
	})
}

// A tally counts the corpus as Reduce reads it.
type tally struct {
	indexes   map[uint64]uint64 // of the groups, by hash
	groups    []groupSize
	documents uint64
	hasValues bool
}

type groupSize struct {
	hash      uint64
	documents int64
}

// add counts the next document, and returns its place.
func (c *tally) add(group, rank uint64) place {
	index, known := c.indexes[group]
	if !known {
		index = uint64(len(c.groups))
		c.indexes[group] = index
		c.groups = append(c.groups, groupSize{hash: group})
	}
	c.groups[index].documents++
	c.documents++
	c.hasValues = c.hasValues || rank != noValue
	return placeOf(index, rank, c.documents-1)
}

func (s *top) Reduce(t *phase.Task, _ int) error {
	shards := t.Layout.Shards
	return t.Write(cutoffsKind, shards+1, func(out *spill.Writer) error {
		sorter := t.Sorter()
		defer sorter.Close()
		counted := tally{indexes: map[uint64]uint64{}}
		err := t.Gather(ranksKind, shards, 0, 1, func(shard int, in *spill.Stream) error {
			out.AppendPair(shard, spill.Pair{Key: counted.documents})
			for pair := range in.Pairs {
				sorter.Add(spill.Pair(counted.add(pair.Key, pair.Value)))
			}
			if len(counted.groups) > refinedweb.MaxGroups {
				return fmt.Errorf("there are more than %d groups", refinedweb.MaxGroups)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if counted.documents > 0 && !counted.hasValues {
			return fmt.Errorf("no document has a value of %s to rank by", s.by)
		}
		for cutoff := range s.cutoffs(sorter, counted.groups) {
			out.AppendPair(shards, spill.Pair{Key: counted.groups[cutoff.group()].hash})
			out.AppendPair(shards, spill.Pair(cutoff))
		}
		return sorter.Err()
	})
}

// cutoffs yields the place of the last document that stays in each group.
func (s *top) cutoffs(sorter *spill.Sorter, groups []groupSize) iter.Seq[place] {
	return func(yield func(place) bool) {
		left := make([]int64, len(groups))
		for i, group := range groups {
			left[i] = s.quota(group.documents)
		}
		for pair := range sorter.Sorted {
			p := place(pair)
			left[p.group()]--
			if left[p.group()] == 0 && !yield(p) {
				return
			}
		}
	}
}

// readCutoffs returns the number of a shard's first document, and the cutoffs
// by the hash of their group.
func readCutoffs(t *phase.Task) (first uint64, cutoffs map[uint64]place, err error) {
	file, err := t.Open(cutoffsKind, 0)
	if err != nil {
		return 0, nil, err
	}
	defer file.Close()
	own, shared := file.Section(t.Index), file.Section(t.Layout.Shards)
	first = own.Pair().Key
	cutoffs = map[uint64]place{}
	for shared.More() {
		group := shared.Pair().Key
		cutoffs[group] = place(shared.Pair())
	}
	return first, cutoffs, cmp.Or(own.Err(), shared.Err())
}

func (s *top) Apply(t *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		if err := s.apply(t, in, yield); err != nil {
			t.Fail(err)
		}
	}
}

func (s *top) apply(t *phase.Task, in iter.Seq[refinedweb.Document], yield func(refinedweb.Document) bool) error {
	number, cutoffs, err := readCutoffs(t)
	if err != nil {
		return err
	}
	e := s.value.newEvaluator()
	for doc := range in {
		value, err := valueOf(e, doc)
		if err != nil {
			return err
		}
		cutoff := cutoffs[xxh3.HashString(t.Group(doc))]
		if len(cutoffs) == 1 {
			t.Notes().Measure(refinedweb.Measure{Rule: s.by, Value: value, Limit: valueAt(cutoff.rank()), Min: true})
		}
		if placeOf(cutoff.group(), rankOf(value), number).after(cutoff) {
			t.Reject(doc, "below_top")
		} else if !yield(doc) {
			return nil
		}
		number++
	}
	return nil
}

// showCutoff tells the user the least value that stayed.
func showCutoff(report *refinedweb.StageReport) []string {
	if report.Notes == nil || len(report.Notes.Histograms) != 1 {
		return nil
	}
	h := report.Notes.Histograms[0]
	return []string{fmt.Sprintf("the lowest %s that stayed is %.7g", h.Rule, h.Limit)}
}
