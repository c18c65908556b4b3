package job

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// formatVersion covers the manifest and all else under job/.
const formatVersion = 1

// A manifest pins all that decides a job's output and its tasks.
type manifest struct {
	Version  int      `json:"version"`
	Settings settings `json:"settings"`
	Inputs   []input  `json:"inputs"`
	// Protected are the protected files, and Indexes the saved indexes of more.
	Protected []input    `json:"protected,omitempty"`
	Indexes   []indexRef `json:"indexes,omitempty"`
	// TextBytes fixes the partitions. It stays when an unread input is replaced.
	TextBytes int64 `json:"text_bytes"`
}

// settings are fingerprints, by what they stand for.
type settings map[string]string

func (w *workspace) settings() (settings, error) {
	s := settings{
		"reading":              fingerprint.Of(w.Read),
		"protected text field": w.AgainstTextField,
		"format":               string(w.Format),
		"rejected":             fmt.Sprint(w.Rejected),
		"index only":           fmt.Sprint(w.IndexOnly),
	}
	var names []string
	for _, stage := range w.stages {
		mark := refinedweb.Describe(stage).Fingerprint
		if mark == "" {
			hash, err := executableHash()
			if err != nil {
				return nil, fmt.Errorf("the stage %q has no fingerprint, and the executable cannot stand in: %w", stage.Name(), err)
			}
			mark = "executable " + hash
		}
		s["stage "+stage.Name()] = mark
		names = append(names, stage.Name())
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

// changes says how now differs from s.
func (s settings) changes(now settings) (changes []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if value, ok := now[key]; ok { // a stage that came or went shows under "stages"
			changes = append(changes, differences(key, s[key], value)...)
		}
	}
	return changes
}

// differences names the values that differ between two fingerprints, looking
// into those that are JSON objects.
func differences(key, old, now string) (changes []string) {
	if old == now {
		return nil
	}
	var a, b map[string]json.RawMessage
	if json.Unmarshal([]byte(old), &a) == nil && json.Unmarshal([]byte(now), &b) == nil {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
		slices.Sort(keys)
		for _, sub := range slices.Compact(keys) {
			changes = append(changes, differences(key+": "+sub, string(a[sub]), string(b[sub]))...)
		}
	}
	if changes == nil {
		return []string{fmt.Sprintf("%s was %.80s and is now %.80s", key, cmp.Or(old, "unset"), cmp.Or(now, "unset"))}
	}
	return changes
}

// refuse returns the error for a resume under changes, or nil if there are none.
func (w *workspace) refuse(changes []string) error {
	if len(changes) == 0 {
		return nil
	}
	return fmt.Errorf("%s holds a job that differs from this one:\n  %s\nUndo the change to resume it, or name a new output folder",
		w.Output, strings.Join(firstFew(changes), "\n  "))
}

// few is how many problems one message lists.
const few = 10

func firstFew(lines []string) []string {
	if len(lines) <= few {
		return lines
	}
	return append(lines[:few:few], fmt.Sprintf("and %d more", len(lines)-few))
}

// adopt makes fresh the job's manifest, if it agrees with the one in the folder.
func (w *workspace) adopt(fresh *manifest) error {
	old, err := readManifest(w.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	case err != nil:
	case missing(w.path(doneDir)) && missing(w.path(dataDir)): // no task has finished, so anything may change
		if !maps.Equal(old.Settings, fresh.Settings) {
			err = os.RemoveAll(w.path(configFile))
		}
	default:
		fresh.TextBytes = old.TextBytes
		err = w.refuse(slices.Concat(
			old.Settings.changes(fresh.Settings),
			w.inputChanges("input", readPhase, old.Inputs, fresh.Inputs),
			w.inputChanges("protected file", protectPhase, old.Protected, fresh.Protected),
			indexChanges(old.Indexes, fresh.Indexes),
		))
	}
	if err != nil {
		return err
	}
	w.manifest = fresh
	data, err := json.Marshal(fresh)
	if before, _ := json.Marshal(old); err != nil || bytes.Equal(before, data) {
		return err
	}
	if err := w.lock(taskLock, (*flock.Flock).TryLock); err != nil { // not under a running task
		return err
	}
	defer w.unlockLast()
	return atomicfile.Write(w.path(manifestFile), data)
}

// inputChanges compares listings. A file that no task has finished reading may
// change, so that a damaged one can be replaced. The new listing takes over the
// old names, which the output already uses.
func (w *workspace) inputChanges(what, reader string, old, now []input) (changes []string) {
	for i := range max(len(old), len(now)) {
		switch {
		case i == len(old):
			return append(changes, fmt.Sprintf("the %s %s is new", what, now[i].Name))
		case i == len(now):
			return append(changes, fmt.Sprintf("the %s %s is gone", what, old[i].Name))
		case old[i].Name != now[i].Name && (old[i].Path == "" || old[i].Path != now[i].Path):
			return append(changes, fmt.Sprintf("%s %d was %s and is now %s", what, i+1, old[i].Name, now[i].Name))
		}
		now[i].Name, now[i].Shard = old[i].Name, old[i].Shard
		if now[i].Stream || old[i].state != now[i].state {
			if err := w.checkUnchanged(reader, i, now[i]); err != nil {
				changes = append(changes, err.Error())
			}
		}
	}
	return changes
}

func readManifest(dir string) (*manifest, error) {
	return readVersioned[manifest](filepath.Join(dir, manifestFile), formatVersion)
}

// readVersioned reads a JSON object that starts with the given "version".
func readVersioned[T any](path string, version int) (*T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	value := new(T)
	err = json.Unmarshal(data, value)
	if head := versionField.FindSubmatch(data); head != nil && string(head[1]) != strconv.Itoa(version) {
		err = fmt.Errorf("it has format version %s, and this release reads version %d", head[1], version)
	} else if head == nil && err == nil {
		err = errors.New("it is not a file of ours")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

var versionField = regexp.MustCompile(`^\s*\{\s*"version":\s*(\d+)`)

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}
