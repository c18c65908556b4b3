package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// useS3 points the SDK at endpoint alone, whatever the user's own settings.
func useS3(t *testing.T, endpoint string) {
	for _, variable := range os.Environ() {
		if key, _, _ := strings.Cut(variable, "="); strings.HasPrefix(key, "AWS_") {
			t.Setenv(key, "")
		}
	}
	none := filepath.Join(t.TempDir(), "none")
	for key, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "KEYID", "AWS_SECRET_ACCESS_KEY": "SECRET",
		"AWS_CONFIG_FILE": none, "AWS_SHARED_CREDENTIALS_FILE": none,
	} {
		t.Setenv(key, value)
	}
}

// startSeaweedFS runs a server on loopback, without telemetry, and returns its S3 endpoint.
func startSeaweedFS(t *testing.T) string {
	program, err := exec.LookPath("weed")
	if err != nil {
		t.Skip("weed (SeaweedFS) is not on PATH")
	}
	dir := t.TempDir()
	identities := `{"identities": [{"name": "test", "actions": ["Admin", "Read", "List", "Write"],
		"credentials": [{"accessKey": "KEYID", "secretKey": "SECRET"}]}]}`
	args := []string{
		"-logdir=" + dir, "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=16", "-volume.max=32", "-volume.minFreeSpace=1MiB",
		"-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0", "-s3.config=" + save(t, "s3.json", []byte(identities)),
	}
	var reserved []net.Listener
	for _, port := range []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"} {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		reserved, args = append(reserved, l), append(args, fmt.Sprintf("-%s=%d", port, l.Addr().(*net.TCPAddr).Port))
	}
	for _, l := range reserved {
		_ = l.Close()
	}
	server := exec.CommandContext(t.Context(), program, args...)
	server.Dir, server.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	return "http://" + reserved[0].Addr().String()
}

func TestSeaweedFS(t *testing.T) {
	endpoint := startSeaweedFS(t)
	useS3(t, endpoint)
	sdk, err := new(s3Client).load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	put := func(key string, data []byte) {
		for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) { // the server may be starting
			_, _ = sdk.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("corpus")})
			if _, err := sdk.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new("corpus"), Key: &key, Body: bytes.NewReader(data)}); err == nil {
				return
			} else if time.Now().After(deadline) {
				t.Fatal(err)
			}
		}
	}
	const odd = "dump/a b+%20é?.warc.gz"
	for _, key := range []string{"dump/z.jsonl", odd, "dump/sub/c.jsonl", "dump/_SUCCESS", "dump/README.md", "dump2/d.jsonl"} {
		put(key, []byte(key))
	}
	put("big", content)
	put("warc.paths.gz", gzipped("z.jsonl\nsub/c.jsonl\n"))
	c := quick()
	c.BaseURL = "s3://corpus/dump"

	for arg, want := range map[string][]string{
		"dump":          {odd, "dump/sub/c.jsonl", "dump/z.jsonl"},
		"dump/sub/":     {"dump/sub/c.jsonl"},
		"dump*/*.jsonl": {"dump/z.jsonl", "dump2/d.jsonl"},
		"warc.paths.gz": {"dump/z.jsonl", "dump/sub/c.jsonl"},
		odd:             {odd},
	} {
		var keys []string
		for _, input := range expand(t, c, "s3://corpus/"+arg) {
			key := strings.TrimPrefix(input.Name, "s3://corpus/")
			wantContent(t, input, []byte(key))
			wantContent(t, c.Input(input.Name, input.Size, input.Version), []byte(key))
			keys = append(keys, key)
		}
		if !slices.Equal(keys, want) {
			t.Errorf("%s: got %q", arg, keys)
		}
	}
	for arg, cause := range map[string]string{"s3://corpus/dum": "there is no such object", "s3://absent/a": "there is no such file"} {
		if _, err := c.Expand(t.Context(), arg); err == nil || !strings.Contains(err.Error(), arg+": "+cause) {
			t.Errorf("got %v", err)
		}
	}

	t.Run("throttled and dropped", func(t *testing.T) {
		target, _ := url.Parse(endpoint)
		pass := httputil.NewSingleHostReverseProxy(target).ServeHTTP
		s := serve(t, status(503), pass, status(503), dropAfter(100_000, pass), status(500), pass)
		useS3(t, s.URL)
		wantContent(t, expand(t, c, "s3://corpus/big")[0], content)
		if seen := s.seen(); len(seen) != 6 || seen[5].Header.Get("Range") != "bytes=100000-" {
			t.Errorf("%d requests", len(seen))
		}
	})
	t.Run("changed", func(t *testing.T) {
		input := expand(t, c, "s3://corpus/big")[0]
		put("big", noise(2, len(content)))
		if _, err := readAll(t.Context(), input); !errors.Is(err, errChanged) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("wrong key", func(t *testing.T) {
		t.Setenv("AWS_SECRET_ACCESS_KEY", "WRONGSECRET")
		_, err := c.Expand(t.Context(), "s3://corpus/dump/")
		if err == nil || !strings.Contains(err.Error(), "403") || strings.Contains(err.Error(), "SECRET") || strings.Contains(err.Error(), "KEYID") {
			t.Errorf("got %v", err)
		}
	})
}

func TestS3RegionsAndPages(t *testing.T) {
	page := func(key, next string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<ListBucketResult><Contents><Key>%s</Key><Size>1</Size><ETag>"e"</ETag></Contents>%s</ListBucketResult>`, key, next)
		}
	}
	moved := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-3")
		w.WriteHeader(http.StatusMovedPermanently)
	}
	s := serve(t, moved, page("a", "<NextContinuationToken>more</NextContinuationToken>"), status(503), dropAfter(30, page("b", "")), page("b", ""))
	useS3(t, s.URL)
	inputs := expand(t, quick(), "s3://bucket")
	last := s.seen()[len(s.seen())-1]
	if len(inputs) != 2 || last.URL.Query().Get("continuation-token") != "more" || !strings.Contains(last.Header.Get("Authorization"), "/eu-west-3/") {
		t.Errorf("inputs %v, last request %v", inputs, last)
	}
}

func TestS3WithoutCredentials(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "public") })
	useS3(t, s.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	c := quick()
	if _, err := c.Expand(t.Context(), "s3://bucket/key"); err == nil || !strings.Contains(err.Error(), "s3_anonymous") {
		t.Errorf("got %v", err)
	}
	c.S3Anonymous = true
	wantContent(t, expand(t, c, "s3://bucket/key")[0], []byte("public"))
	if signature := s.seen()[0].Header.Get("Authorization"); signature != "" {
		t.Errorf("signed with %s", signature)
	}
}
