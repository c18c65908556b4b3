package export

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// SplitWeights parts arguments of the form INPUT=WEIGHT, for a job's Inputs and
// [sample.Mix.Weights]. Either all have a weight or none has. An argument that
// names a local file as it stands, such as the folder year=2024, has none, and
// nor has a URL that ends in a parameter of its query.
func SplitWeights(args []string) (inputs []string, weights []float64, err error) {
	bare := ""
	for _, arg := range args {
		input, weight, ok := cutWeight(arg)
		inputs = append(inputs, input)
		if ok {
			weights = append(weights, weight)
		} else {
			bare = arg
		}
	}
	if len(weights) > 0 && len(weights) < len(inputs) {
		return nil, nil, fmt.Errorf("%s has no weight: give one to every input, or to none", bare)
	}
	return inputs, weights, nil
}

// CheckInputs refuses the folder of an earlier export whose validation split
// would be trained on, because c sets nothing aside.
func (c Config) CheckInputs(inputs []string) error {
	for _, input := range inputs {
		train := filepath.Join(input, "data", "train")
		if c.Validation == 0 && exists(filepath.Join(input, "report.json")) && exists(train) && exists(filepath.Join(input, "data", "validation")) {
			return fmt.Errorf("%s has a validation split, which would be trained on: name %s alone, or give the same --validation again", input, train)
		}
	}
	return nil
}

func cutWeight(arg string) (input string, weight float64, ok bool) {
	at := strings.LastIndexByte(arg, '=')
	if at <= 0 {
		return arg, 0, false
	}
	weight, err := strconv.ParseFloat(strings.TrimSuffix(arg[at+1:], "%"), 64)
	if err != nil || endsInParameter(arg) || exists(arg) {
		return arg, 0, false
	}
	if strings.HasSuffix(arg, "%") {
		weight /= 100
	}
	return arg[:at], weight, true
}

func endsInParameter(arg string) bool {
	_, query, _ := strings.Cut(arg, "?")
	last := query[strings.LastIndexByte(query, '&')+1:]
	return strings.HasPrefix(arg, "http") && strings.Count(last, "=") == 1
}

func exists(arg string) bool {
	_, err := os.Stat(arg)
	matches, _ := filepath.Glob(arg) // a malformed pattern matches nothing
	return err == nil || len(matches) > 0
}
