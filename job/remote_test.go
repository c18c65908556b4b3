package job_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/job"
)

// A server serves a folder of shards, and counts the downloads.
type server struct {
	*httptest.Server
	dir, listing string

	mu             sync.Mutex
	before         func(name string) (status int) // 0 serves the file
	served         map[string]int
	requests       int
	open, mostOpen int
}

func newServer(t *testing.T, files int) *server {
	s := &server{dir: shards(t, t.TempDir(), 1, files, 5), listing: filepath.Join(t.TempDir(), "warc.paths"), served: map[string]int{}}
	var paths string
	for file := range files {
		paths += fmt.Sprintf("%02d.jsonl\n", file)
	}
	write(t, s.listing, paths)
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path[1:]
	s.mu.Lock()
	before := s.before
	s.requests++
	s.open++
	s.mostOpen = max(s.mostOpen, s.open)
	s.mu.Unlock()
	status := 0
	if before != nil {
		status = before(name)
	}
	s.mu.Lock()
	s.open--
	if status == 0 && r.Header.Get("Range") != "bytes=0-0" { // which asks for the size
		s.served[name]++
	}
	s.mu.Unlock()
	if status != 0 {
		w.WriteHeader(status)
		return
	}
	http.ServeFile(w, r, filepath.Join(s.dir, name))
}

func (s *server) set(before func(name string) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = before
}

// wantEachServed checks the downloads of all files, and starts counting anew.
func (s *server) wantEachServed(t *testing.T, files, times int) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, count := range s.served {
		if count != times {
			t.Errorf("%s was downloaded %d times", name, count)
		}
	}
	if len(s.served) != files {
		t.Errorf("%d files were downloaded, want %d", len(s.served), files)
	}
	clear(s.served)
}

func (s *server) job(t *testing.T) *job.Job {
	j := newJob(t, s.listing)
	j.Remote = remote.Default()
	j.Remote.BaseURL, j.Remote.FirstWaitSeconds, j.Remote.MaxWaitSeconds = s.URL, 0.001, 0.001
	return j
}

func TestStoppedTaskLosesOnlyTheInputInHand(t *testing.T) {
	const files = 70
	s := newServer(t, files)
	for _, stages := range []int{1, 3} { // straight to the shards, and by way of a scan
		unbroken, j := s.job(t), s.job(t)
		unbroken.Stages, j.Stages, j.Workers = j.Stages[:stages], j.Stages[:stages], 1
		run(t, unbroken)
		s.wantEachServed(t, files, 1)

		ctx, stop := context.WithCancel(t.Context())
		s.set(func(name string) int {
			if name != "13.jsonl" { // in the middle of the second batch
				return 0
			}
			stop()
			return http.StatusServiceUnavailable
		})
		_, err := j.Run(ctx)
		wantError(t, err, "again to resume")
		s.set(nil)
		run(t, j)
		s.wantEachServed(t, files, 1)
		sameResults(t, j.Output, unbroken.Output)
	}
}

func TestLostShardOfABatchIsRemadeFromItsInputAlone(t *testing.T) {
	s := newServer(t, 24)
	unbroken, j := s.job(t), s.job(t)
	unbroken.Stages, j.Stages = j.Stages[:1], j.Stages[:1]
	run(t, unbroken)
	run(t, j)
	s.wantEachServed(t, 24, 2)
	for _, resume := range []func(){func() { run(t, j) }, func() { drive(t, j) }} {
		must(t, os.Remove(filepath.Join(j.Output, "data", "04.jsonl")))
		must(t, os.Remove(filepath.Join(j.Output, "data", "17.jsonl")))
		resume()
		s.wantEachServed(t, 2, 1)
		sameResults(t, j.Output, unbroken.Output)
	}
}

func TestLastingRefusalStopsTheJobAndAMirrorFinishesIt(t *testing.T) {
	const files = 70
	s := newServer(t, files)
	unbroken := s.job(t)
	run(t, unbroken)
	mirror := httptest.NewServer(http.StripPrefix("/copy", http.FileServer(http.Dir(s.dir))))
	defer mirror.Close()
	s.set(func(name string) int {
		if name == "13.jsonl" {
			return http.StatusForbidden
		}
		return 0
	})
	for _, base := range []string{mirror.URL + "/copy/", s.dir} {
		j := s.job(t)
		j.Workers, s.requests = 1, 0
		_, err := j.Run(t.Context())
		wantError(t, err, "403", "has stopped", "--base-url")
		if sizes := 3; s.requests > sizes+14+j.Remote.Retries {
			t.Errorf("the server got %d requests", s.requests)
		}
		j.Remote.BaseURL = base
		drive(t, j)
		sameResults(t, j.Output, unbroken.Output)
	}
}

func TestRefusedLoneTaskStopsTheOthers(t *testing.T) {
	s := newServer(t, 4)
	s.set(func(string) int { return http.StatusForbidden })
	j := s.job(t)
	_, err := j.Plan(t.Context())
	must(t, err)
	wantError(t, j.RunTask(t.Context(), "read", 0), "403")
	requests := s.requests
	wantError(t, j.RunTask(t.Context(), "read", 1), "403")
	if s.requests != requests {
		t.Error("the second task asked the server too")
	}
	s.set(nil)
	drive(t, j)
}

func TestDownloadsKeepToTheLimit(t *testing.T) {
	s := newServer(t, 8)
	s.set(func(string) int {
		time.Sleep(20 * time.Millisecond) // so that others overlap, if they may
		return 0
	})
	local, capped, lone := s.job(t), s.job(t), s.job(t)
	local.Workers, local.Memory, local.Remote.MaxConnections = 8, 8<<30, 2
	capped.Workers, capped.Memory, capped.MaxTasks = 8, 8<<30, 2
	run(t, local)
	run(t, capped)

	lone.Remote.MaxConnections = 2
	_, err := lone.Plan(t.Context())
	must(t, err)
	var tasks sync.WaitGroup
	errs := make([]error, 8)
	for index := range errs {
		tasks.Go(func() { errs[index] = lone.RunTask(t.Context(), "read", index) })
	}
	tasks.Wait()
	must(t, errors.Join(errs...))
	if s.mostOpen > 2 {
		t.Errorf("%d downloads ran at once", s.mostOpen)
	}
}
