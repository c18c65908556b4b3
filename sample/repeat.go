package sample

import (
	"fmt"
	"math"

	"github.com/refinedweb-go/refinedweb"
)

// fineWeb2Repeats makes a document from a larger cluster of duplicates occur more
// often, unless the cluster is so large that it is likely boilerplate.
const fineWeb2Repeats = `let n = duplicate_count; n == nil ? nil : n >= 1000 ? 1 : n >= 100 ? 8 : n >= 5 ? 5 : min(n, 3)`

// maxCopies bounds how often one document is repeated.
const maxCopies = 100_000

func compileRepeats(source string) (*expression, error) {
	switch source {
	case "":
		return nil, nil
	case "fineweb2":
		source = fineWeb2Repeats
	}
	compiled, err := compile(source)
	if err != nil {
		return nil, fmt.Errorf("repeat_by: %w", err)
	}
	return compiled, nil
}

// A repeater works out how often documents occur, on one goroutine.
type repeater struct{ evaluator *evaluator }

func newRepeater(repeats *expression) repeater {
	if repeats == nil {
		return repeater{}
	}
	return repeater{repeats.newEvaluator()}
}

// copies returns how often a document occurs, and whether the expression said so.
func (r repeater) copies(doc refinedweb.Document) (copies int64, given bool, err error) {
	if r.evaluator == nil {
		return 1, false, nil
	}
	value, err := r.evaluator.evaluate(doc)
	if err != nil {
		return 0, false, fmt.Errorf("%s: repeat_by: %w", doc.Origin, err)
	}
	if value == nil {
		return 1, false, nil
	}
	number := math.NaN()
	switch value := value.(type) {
	case int:
		number = float64(value)
	case float64:
		number = value
	}
	if number != math.Trunc(number) || number < 0 || number > maxCopies {
		return 0, true, fmt.Errorf("%s: repeat_by gives %#v: it must give a whole number from 0 to %d, as min(duplicate_count, 8) does", doc.Origin, value, maxCopies)
	}
	return int64(number), true, nil
}
