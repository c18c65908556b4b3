package sample

import (
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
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
	evaluators := sync.Pool{New: func() any { return condition.newEvaluator() }}
	step := textstage.Step(whereName, fingerprint.Of(w), func(doc *refinedweb.Document, _ *refinedweb.Notes) error {
		e := evaluators.Get().(*evaluator)
		defer evaluators.Put(e)
		return judge(e, *doc)
	})
	return where{step, condition}
}

const whereName = "where"

var errNotSelected = refinedweb.Drop("not_selected")

func judge(condition *evaluator, doc refinedweb.Document) error {
	result, err := condition.evaluate(doc)
	switch {
	case err != nil:
		return err
	case result == true:
		return nil
	case result == false, result == nil:
		return errNotSelected
	}
	return mistake("the expression gives %.40s, and must give true or false", fmt.Sprint(result))
}

// A where wraps the step, as only the end of an input shows that a field never came.
type where struct {
	refinedweb.Stage
	condition *expression
}

func (w where) Describe() refinedweb.Info {
	info := refinedweb.Describe(w.Stage)
	info.Scope = refinedweb.PerShard
	return info
}

func (w where) Process(run *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return w.Stage.Process(run, func(yield func(refinedweb.Document) bool) {
		spelling := w.condition.newSpellCheck()
		for doc := range in {
			if err := spelling.see(doc); err != nil {
				run.Fail(err)
				return
			}
			if !yield(doc) {
				return
			}
		}
		if err := spelling.err(); err != nil {
			run.Fail(err)
		}
	})
}
