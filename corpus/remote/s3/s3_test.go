package s3_test

import (
	"bytes"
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

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	_ "github.com/refinedweb-go/refinedweb/corpus/remote/s3"
	"github.com/refinedweb-go/refinedweb/internal/dev/httpscript"
)

var content = bytes.Repeat([]byte("some bytes of an object, "), 12_000)

func quick() remote.Config {
	return remote.Config{Retries: 5, FirstWaitSeconds: 0.001, MaxWaitSeconds: 0.004, StallSeconds: 60}
}

func expand(t *testing.T, c remote.Config, url string) []corpus.Input {
	t.Helper()
	inputs, err := c.Expand(t.Context(), url)
	if err != nil {
		t.Fatalf("listing: %v", err)
	}
	return inputs
}

func readAll(t *testing.T, input corpus.Input) (data []byte, err error) {
	body, err := input.Open(t.Context())
	if err == nil {
		data, err = io.ReadAll(body)
		_ = body.Close()
	}
	return data, err
}

func wantContent(t *testing.T, input corpus.Input, want []byte) {
	t.Helper()
	if got, err := readAll(t, input); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s gave %.40q, %v", input.Name, got, err)
	}
}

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
	if testing.Short() {
		t.Skip("the server takes seconds to start")
	}
	dir := t.TempDir()
	identities := `{"identities": [{"name": "test", "actions": ["Admin", "Read", "List", "Write"],
		"credentials": [{"accessKey": "KEYID", "secretKey": "SECRET"}]}]}`
	settings := filepath.Join(dir, "s3.json")
	if err := os.WriteFile(settings, []byte(identities), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"-logdir=" + dir, "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=16", "-volume.max=32", "-volume.minFreeSpace=1MiB",
		"-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0", "-s3.config=" + settings,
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
	settings, err := config.LoadDefaultConfig(t.Context(), config.WithRegion("us-east-1"))
	if err != nil {
		t.Fatal(err)
	}
	sdk := s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true })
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
	put("warc.paths", []byte("z.jsonl\nsub/c.jsonl\n"))
	c := quick()
	c.BaseURL = "s3://corpus/dump"

	for arg, want := range map[string][]string{
		"dump":          {odd, "dump/sub/c.jsonl", "dump/z.jsonl"},
		"dump/sub/":     {"dump/sub/c.jsonl"},
		"dump*/*.jsonl": {"dump/z.jsonl", "dump2/d.jsonl"},
		"warc.paths":    {"dump/z.jsonl", "dump/sub/c.jsonl"},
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
		s := httpscript.Serve(t, httpscript.Status(503), pass, httpscript.Status(503), httpscript.DropAfter(100_000, pass), httpscript.Status(500), pass)
		useS3(t, s.URL)
		wantContent(t, expand(t, c, "s3://corpus/big")[0], content)
		if seen := s.Seen(); len(seen) != 6 || seen[5].Header.Get("Range") != "bytes=100000-" {
			t.Errorf("%d requests", len(seen))
		}
	})
	t.Run("changed", func(t *testing.T) {
		input := expand(t, c, "s3://corpus/big")[0]
		put("big", bytes.ToUpper(content))
		if _, err := readAll(t, input); !strings.Contains(fmt.Sprint(err), "changed on the server") {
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
	s := httpscript.Serve(t, moved, page("a", "<NextContinuationToken>more</NextContinuationToken>"), httpscript.Status(503), httpscript.DropAfter(30, page("b", "")), page("b", ""))
	useS3(t, s.URL)
	inputs := expand(t, quick(), "s3://bucket")
	last := s.Seen()[len(s.Seen())-1]
	if len(inputs) != 2 || last.URL.Query().Get("continuation-token") != "more" || !strings.Contains(last.Header.Get("Authorization"), "/eu-west-3/") {
		t.Errorf("inputs %v, last request %v", inputs, last)
	}
}

func TestS3WithoutCredentials(t *testing.T) {
	s := httpscript.Serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "public") })
	useS3(t, s.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	c := quick()
	if _, err := c.Expand(t.Context(), "s3://bucket/key"); err == nil || !strings.Contains(err.Error(), "s3_anonymous") {
		t.Errorf("got %v", err)
	}
	c.S3Anonymous = true
	wantContent(t, expand(t, c, "s3://bucket/key")[0], []byte("public"))
	if signature := s.Seen()[0].Header.Get("Authorization"); signature != "" {
		t.Errorf("signed with %s", signature)
	}
}

func TestCommonCrawlBucketWithoutCredentials(t *testing.T) {
	s := httpscript.Serve(t, httpscript.Status(http.StatusForbidden))
	useS3(t, s.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	c := quick()
	for _, c.S3Anonymous = range []bool{false, true} {
		_, err := c.Expand(t.Context(), "s3://commoncrawl/crawl-data/a.warc.gz")
		if message := fmt.Sprint(err); !strings.Contains(message, "https://data.commoncrawl.org/crawl-data/a.warc.gz") || strings.Contains(message, "s3_anonymous") {
			t.Errorf("anonymous %v: got %v", c.S3Anonymous, err)
		}
	}
	if len(s.Seen()) != 1 {
		t.Errorf("%d requests", len(s.Seen()))
	}
}
