// Package s3 makes package remote read s3:// URLs. Importing it is enough:
//
//	import _ "github.com/refinedweb-go/refinedweb/corpus/remote/s3"
//
// Credentials, region and endpoint come from the AWS SDK's usual settings, such
// as AWS_PROFILE and AWS_ENDPOINT_URL.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/refinedweb-go/refinedweb/corpus/remote"
)

func init() {
	remote.RegisterStore("s3", func(c remote.Config) remote.Store { return &store{anonymous: c.S3Anonymous} })
}

// A store is a [remote.Bucket]. It loads the SDK's settings when it is first needed.
type store struct {
	anonymous bool

	mu      sync.Mutex
	sdk     *s3.Client
	regions sync.Map // of the buckets that lie outside the configured one
}

var errNoCredentials = errors.New("found no usable AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or log in again")

func (s *store) load(ctx context.Context) (*s3.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sdk != nil {
		return s.sdk, nil
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, errors.New(remote.Redact(err.Error()))
	}
	if s.anonymous {
		settings.Credentials = aws.AnonymousCredentials{}
	} else if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, errNoCredentials // the SDK's error can quote the output of a credential process
	}
	s.sdk = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Retryer = aws.NopRetryer{} // package remote's also covers the body
		o.RetryMaxAttempts = 0
		o.UsePathStyle = o.BaseEndpoint != nil // other servers seldom have a name for each bucket
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	return s.sdk, nil
}

// split takes the key as it is written, as the AWS command does.
func split(url string) (bucket, key string) {
	_, rest, _ := strings.Cut(url, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key
}

func (*store) Check(url string) error {
	bucket, key := split(url)
	_, query, _ := strings.Cut(key, "?")
	if bucket == "" || strings.ContainsAny(bucket, "@:?#*") || strings.Contains(strings.ToLower(query), "signature=") {
		return errors.New("an S3 URL must be s3://bucket/key; credentials and the endpoint come from the AWS settings")
	}
	return nil
}

func (s *store) Stat(ctx context.Context, url string) (remote.Object, error) {
	bucket, key := split(url)
	head, err := call(ctx, s, url, (*s3.Client).HeadObject, &s3.HeadObjectInput{Bucket: &bucket, Key: &key})
	if err != nil {
		return remote.Object{}, err
	}
	return object(url, head.ContentLength, head.ETag), nil
}

func (s *store) Get(ctx context.Context, url string, offset int64) (remote.Reply, error) {
	bucket, key := split(url)
	request := &s3.GetObjectInput{Bucket: &bucket, Key: &key}
	if offset > 0 {
		request.Range = new(fmt.Sprintf("bytes=%d-", offset))
	}
	answer, err := call(ctx, s, url, (*s3.Client).GetObject, request)
	if err != nil {
		return remote.Reply{}, err
	}
	return remote.Reply{Object: object(url, answer.ContentLength, answer.ETag), Body: answer.Body, ContentRange: aws.ToString(answer.ContentRange)}, nil
}

func (s *store) List(ctx context.Context, prefix, token string) (page []remote.Object, next string, err error) {
	bucket, key := split(prefix)
	request := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &key}
	if token != "" {
		request.ContinuationToken = &token
	}
	answer, err := call(ctx, s, prefix, (*s3.Client).ListObjectsV2, request)
	if err != nil {
		return nil, "", err
	}
	for _, entry := range answer.Contents {
		page = append(page, object("s3://"+bucket+"/"+aws.ToString(entry.Key), entry.Size, entry.ETag))
	}
	return page, aws.ToString(answer.NextContinuationToken), nil
}

func object(url string, size *int64, etag *string) remote.Object {
	return remote.Object{URL: url, Size: *cmp.Or(size, new(int64(-1))), Version: strings.Trim(aws.ToString(etag), `"`)}
}

// An operation is a method of the SDK's client.
type operation[In, Out any] func(*s3.Client, context.Context, *In, ...func(*s3.Options)) (*Out, error)

// call makes a request about url, and again if the bucket is in another region.
func call[In, Out any](ctx context.Context, s *store, url string, do operation[In, Out], request *In) (*Out, error) {
	sdk, err := s.load(ctx)
	if err != nil {
		return nil, s.advise(url, err)
	}
	bucket, _ := split(url)
	inRegion := func(options *s3.Options) {
		if region, ok := s.regions.Load(bucket); ok {
			options.Region = region.(string)
		}
	}
	answer, err := do(sdk, ctx, request, inRegion)
	if region := movedTo(err); region != "" {
		s.regions.Store(bucket, region)
		answer, err = do(sdk, ctx, request, inRegion)
	}
	if err != nil {
		return nil, s.advise(url, explain(err))
	}
	return answer, nil
}

// movedTo returns the region to which an error points, or "".
func movedTo(err error) string {
	answer, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || answer.HTTPStatusCode() != http.StatusMovedPermanently && answer.HTTPStatusCode() != http.StatusBadRequest {
		return ""
	}
	return answer.Response.Header.Get("X-Amz-Bucket-Region")
}

// explain keeps only the status and the code of an answer, whose message can
// quote the access key.
func explain(err error) error {
	if sending, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return remote.NetworkError(sending.Err)
	}
	answer, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok {
		return errors.New(remote.Redact(err.Error()))
	}
	if answer.HTTPStatusCode() < http.StatusMultipleChoices { // the failure came after the header
		return remote.NetworkError(answer.Err)
	}
	refusal := &remote.StatusError{Status: answer.HTTPStatusCode(), Header: answer.Response.Header, Final: true}
	if cause, ok := errors.AsType[smithy.APIError](err); ok {
		refusal.Code = cause.ErrorCode()
	}
	return refusal
}

// advise says what to do about a want of credentials. Common Crawl's bucket is
// public, but takes no anonymous requests.
func (s *store) advise(url string, err error) error {
	refusal, refused := errors.AsType[*remote.StatusError](err)
	denied := s.anonymous && refused && refusal.Status == http.StatusForbidden
	switch {
	case !denied && !errors.Is(err, errNoCredentials):
		return err
	case remote.IsCommonCrawl(url):
		_, key := split(url)
		return fmt.Errorf("%w; this bucket serves only AWS accounts, but https://data.commoncrawl.org/%s has the same files for anyone", err, key)
	case denied:
		return fmt.Errorf("%w; s3_anonymous is set, and the bucket may not be public", err)
	}
	return fmt.Errorf("%w; for a public bucket, set s3_anonymous = true under [remote]", err)
}
