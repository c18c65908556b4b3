package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"

	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// formatVersion covers the manifest and all else under job/. See also version1.go.
const formatVersion = 2

// A manifest pins all that decides a job's output and its tasks.
type manifest struct {
	Version int `json:"version"`
	// Release is the one that began the job.
	Release  string   `json:"release"`
	Settings settings `json:"settings"`
	// Stages says, by name, whose output the job holds.
	Stages map[string]StageVersion `json:"stages"`
	// Rounds has the tasks of each whole-corpus stage. It is nil in a job of version 1.
	Rounds map[string]string `json:"rounds"`

	Inputs  []input `json:"inputs"`
	Batches []batch `json:"batches"`
	// Protected are the protected files, and Indexes the saved indexes of more.
	Protected        []input    `json:"protected,omitempty"`
	ProtectedBatches []batch    `json:"protected_batches,omitempty"`
	Indexes          []indexRef `json:"indexes,omitempty"`
	LeftOut          *LeftOut   `json:"left_out,omitempty"`

	// TextBytes fixes the partitions. It stays when an unread input is replaced.
	TextBytes int64 `json:"text_bytes"`
	// Cores is the workers that a job without Slurm began with. It fixes them too.
	Cores int `json:"cores,omitempty"`
	// UsualSize stands in for the size of a file that a listing does not give.
	UsualSize int64 `json:"usual_size"`
}

// A StageVersion says which code ran a stage.
type StageVersion struct {
	Version int    `json:"version"` // of the stage's output
	Release string `json:"release"`
}

// settings are fingerprints, by what they stand for.
type settings map[string]string

const (
	readingKey  = "reading"
	stagePrefix = "stage "
)

func (w *workspace) settings() (settings, error) {
	s := settings{
		readingKey:             fingerprint.Of(w.Read),
		"protected text field": w.AgainstTextField,
		"format":               string(w.Format),
		"split by":             w.SplitBy,
		"rejected":             strconv.FormatBool(w.Rejected),
		"index only":           strconv.FormatBool(w.IndexOnly),
	}
	var names []string
	for _, stage := range w.stages {
		names = append(names, stage.Name())
		s[stagePrefix+stage.Name()] = stage.info.Fingerprint
		if stage.info.Fingerprint != "" {
			continue
		}
		hash, err := executableHash()
		if err != nil {
			return nil, fmt.Errorf("the stage %q has no fingerprint, and the executable cannot stand in: %w", stage.Name(), err)
		}
		s[stagePrefix+stage.Name()] = "executable " + hash
	}
	s["stages"] = strings.Join(names, ",")
	return s, nil
}

var executableHash = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return fingerprint.File(path)
})

// Release returns the version of this module in the running program.
func Release() string { return release() }

var release = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/refinedweb-go/refinedweb" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})

// readManifest returns the manifest of any version in today's form.
func readManifest(output string) (*manifest, error) {
	m, err := readVersioned[manifest](filepath.Join(output, manifestFile), formatVersion)
	if err == nil && m.Version == 1 {
		m.migrate()
	}
	return m, err
}

var versionField = regexp.MustCompile(`^\s*\{\s*"version":\s*(\d+)`)

// readVersioned reads a JSON object that starts with a "version" from 1 to newest.
func readVersioned[T any](path string, newest int) (*T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	head := versionField.FindSubmatch(data)
	if head != nil {
		if version, _ := strconv.Atoi(string(head[1])); version < 1 || version > newest {
			return nil, fmt.Errorf("%s: it has format version %s, and this release reads up to version %d", path, head[1], newest)
		}
	}
	value := new(T)
	err = json.Unmarshal(data, value)
	if err == nil && head == nil {
		err = errors.New("it is not a file of ours")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}
