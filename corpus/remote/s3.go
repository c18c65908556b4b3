package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/refinedweb-go/refinedweb/corpus"
)

// An s3Client loads the SDK's usual settings when it is first needed.
type s3Client struct {
	anonymous bool

	mu      sync.Mutex
	sdk     *s3.Client
	regions sync.Map // of the buckets that lie outside the configured one
}

func (c *s3Client) load(ctx context.Context) (*s3.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sdk != nil {
		return c.sdk, nil
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, redacted{err}
	}
	if c.anonymous {
		settings.Credentials = aws.AnonymousCredentials{}
	} else if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		// The SDK's error can quote the output of a credential process.
		return nil, errors.New("found no usable AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
			"or AWS_PROFILE, or log in again; for a public bucket, set s3_anonymous")
	}
	c.sdk = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0 // ours also covers the body
		o.UsePathStyle = o.BaseEndpoint != nil              // other servers seldom have a name for each bucket
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	return c.sdk, nil
}

type s3Object struct {
	client      *s3Client
	bucket, key string
}

// parse takes the key as it is written, as the AWS command does.
func (c *s3Client) parse(url string) (s3Object, error) {
	_, rest, _ := strings.Cut(url, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	if bucket == "" || strings.ContainsAny(bucket, "@:?#") || isSigned(key) {
		return s3Object{}, errors.New("an S3 URL must be s3://bucket/key; credentials and the endpoint come from the AWS settings")
	}
	return s3Object{c, bucket, key}, nil
}

func (o s3Object) name() string { return "s3://" + o.bucket + "/" + o.key }

func (o s3Object) inRegion(options *s3.Options) {
	if region, ok := o.client.regions.Load(o.bucket); ok {
		options.Region = region.(string)
	}
}

// explain keeps only the status and the code of an answer, whose message can
// quote the access key.
func (o s3Object) explain(err error) error {
	if sending, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return networkError(sending.Err)
	}
	answer, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok {
		return redacted{err}
	}
	status := answer.HTTPStatusCode()
	if status < http.StatusMultipleChoices { // the failure came after the header
		return broken(answer.Err)
	}
	code := http.StatusText(status)
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	err = fmt.Errorf("the server answers %d %s", status, code)
	if region := answer.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && (status == http.StatusMovedPermanently || status == http.StatusBadRequest) {
		o.client.regions.Store(o.bucket, region)
		return &passing{error: err, doubtful: true}
	}
	switch {
	case isBusy(status):
		return &passing{error: err, wait: retryAfter(answer.Response.Header)}
	case status == http.StatusNotFound:
		return fmt.Errorf("%w: %w", corpus.ErrMissing, err)
	case status == http.StatusRequestedRangeNotSatisfiable:
		return fmt.Errorf("%w: it has shrunk", errChanged)
	}
	return err
}

func s3State(size *int64, etag *string) state {
	return state{*cmp.Or(size, &unknown.size), strings.Trim(aws.ToString(etag), `"`)}
}

func (o s3Object) get(ctx context.Context, offset int64, probe bool) (reply, error) {
	sdk, err := o.client.load(ctx)
	if err != nil {
		return reply{}, err
	}
	if probe {
		head, err := sdk.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &o.bucket, Key: &o.key}, o.inRegion)
		if err != nil {
			return reply{}, o.explain(err)
		}
		return reply{state: s3State(head.ContentLength, head.ETag), body: http.NoBody}, nil
	}
	request := &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key}
	if offset > 0 {
		request.Range = new(rangeOf(offset, false))
	}
	answer, err := sdk.GetObject(ctx, request, o.inRegion)
	if err != nil {
		return reply{}, o.explain(err)
	}
	r := reply{state: s3State(answer.ContentLength, answer.ETag), body: answer.Body}
	if answer.ContentRange != nil {
		if r.start, r.size, err = parseContentRange(*answer.ContentRange); err != nil {
			_ = r.body.Close()
		}
	}
	return r, err
}

// expandS3 takes the key for an object, else for a folder or a pattern.
func (c client) expandS3(ctx context.Context, o s3Object) ([]corpus.Input, error) {
	prefix, _, isPattern := strings.Cut(o.key, "*")
	if !isPattern && prefix != "" && !strings.HasSuffix(prefix, "/") {
		if inputs, err := c.expandOne(ctx, o.name(), o); !errors.Is(err, corpus.ErrMissing) {
			return inputs, err
		}
		prefix += "/"
	}
	folder := prefix[:strings.LastIndexByte(prefix, '/')+1]
	pattern := strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`).Replace(o.key)
	var inputs []corpus.Input
	request := &s3.ListObjectsV2Input{Bucket: &o.bucket, Prefix: &prefix}
	for more := true; more; more = aws.ToString(request.ContinuationToken) != "" {
		page, err := ask(ctx, c.Config, func(ctx context.Context) (*s3.ListObjectsV2Output, error) { return o.list(ctx, request) })
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Contents {
			found := s3Object{o.client, o.bucket, aws.ToString(entry.Key)}
			if matches, _ := path.Match(pattern, found.key); (matches || !isPattern) && isData(strings.TrimPrefix(found.key, folder)) {
				inputs = append(inputs, c.input(found.name(), found, s3State(entry.Size, entry.ETag)))
			}
		}
		request.ContinuationToken = page.NextContinuationToken
	}
	if len(inputs) == 0 {
		return nil, errors.New("there is no such object, and no data file under this prefix")
	}
	slices.SortFunc(inputs, func(a, b corpus.Input) int { return strings.Compare(a.Name, b.Name) })
	return inputs, nil
}

func (o s3Object) list(ctx context.Context, request *s3.ListObjectsV2Input) (*s3.ListObjectsV2Output, error) {
	sdk, err := o.client.load(ctx)
	if err != nil {
		return nil, err
	}
	page, err := sdk.ListObjectsV2(ctx, request, o.inRegion)
	if err != nil {
		return nil, o.explain(err)
	}
	return page, nil
}

// isData passes over folder markers, and what Hadoop, Spark and people leave
// beside data.
func isData(key string) bool {
	for name := range strings.SplitSeq(strings.ToLower(key), "/") {
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") {
			return false
		}
	}
	name := strings.ToLower(key[strings.LastIndexByte(key, '/')+1:])
	return name != "" && !strings.HasSuffix(name, "_$folder$") && !strings.HasSuffix(name, ".md")
}
