package sample

import (
	"errors"
	"fmt"
	"iter"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
)

// Where keeps the documents for which an expression is true.
type Where struct {
	Expression string `toml:"expression" json:"expression" comment:"Keep the documents for which this is true, such as 'language_score > 0.9'."`
}

// Validate reports an expression that does not compile.
func (w Where) Validate() error {
	if w.Expression == "" {
		return nil
	}
	if _, err := compile(w.Expression); err != nil {
		return fmt.Errorf("expression: %w", err)
	}
	return nil
}

// Stage returns the stage "where". It rejects documents as "not_selected".
func (w Where) Stage() refinedweb.Stage {
	if w.Expression == "" {
		return refinedweb.Invalid(whereName, errors.New("the expression is empty"))
	}
	condition, err := compile(w.Expression)
	if err != nil {
		return refinedweb.Invalid(whereName, err)
	}
	return where{w, condition}
}

const whereName = "where"

// A where is no step, for two reasons: it must see its input end to know that a
// field never came, and most expressions cost less than a hand-over to a worker.
type where struct {
	settings  Where
	condition *expression
}

func (where) Name() string { return whereName }

func (w where) Describe() refinedweb.Info {
	return refinedweb.Info{Fingerprint: fingerprint.Of(w.settings), Scope: refinedweb.PerShard}
}

func (w where) Process(run *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		if err := w.filter(run, in, yield); err != nil {
			run.Fail(err)
		}
	}
}

func (w where) filter(run *refinedweb.Run, in iter.Seq[refinedweb.Document], yield func(refinedweb.Document) bool) error {
	condition := w.condition.newEvaluator()
	var last refinedweb.Document
	for doc := range in {
		last = doc
		result, err := condition.evaluate(doc)
		if err != nil {
			return err
		}
		keep, ok := result.(bool)
		if !ok && result != nil {
			return mistake(doc, fmt.Errorf("the expression gives %.40s, and must give true or false", fmt.Sprint(result)))
		}
		if !keep {
			run.Reject(doc, "not_selected")
		} else if !yield(doc) {
			return nil
		}
	}
	if condition.documents == 0 {
		return nil
	}
	return condition.checkSpelling(last)
}
