package remote

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// credentials are anonymous only if nothing is configured. A source that fails is an error.
func (s awsSettings) credentials(ctx context.Context) (*credentials.Credentials, error) {
	// Unlike the first time, the profile is known, and with it the server for roles.
	resolved, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	if s.needsMetadata(resolved.Credentials) && !s.mayAskMetadata() {
		if s.env.SharedConfigProfile == "" && s.profile.RoleARN == "" {
			return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
		}
		return nil, fmt.Errorf("the AWS profile %q gives no credentials; check AWS_PROFILE, "+
			"or set AWS_EC2_METADATA_DISABLED=false to use this machine's role", s.profile.Profile)
	}
	keys := credentials.New(awsKeys{resolved.Credentials})
	_, err = keys.GetWithContext(nil)
	return keys, err
}

// needsMetadata reports whether provider would ask the metadata service of a
// machine or of a container, which is the library's last resort.
func (s awsSettings) needsMetadata(provider aws.CredentialsProvider) bool {
	chain, ok := provider.(aws.CredentialProviderSource)
	if !ok {
		return true
	}
	sources := chain.ProviderSources()
	// The library calls credential_source = Environment a source over HTTP, too.
	return slices.Contains(sources, aws.CredentialSourceIMDS) ||
		slices.Contains(sources, aws.CredentialSourceHTTP) && !s.env.Credentials.HasKeys()
}

// awsKeys hands the AWS library's credentials to the S3 client.
type awsKeys struct{ cache aws.CredentialsProvider }

// IsExpired leaves it to the cache to say when keys are renewed.
func (awsKeys) IsExpired() bool { return true }

func (k awsKeys) Retrieve() (credentials.Value, error) { return k.RetrieveWithCredContext(nil) }

func (k awsKeys) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	ctx, cancel := context.WithTimeout(context.Background(), processcreds.DefaultTimeout)
	defer cancel()
	keys, err := k.cache.Retrieve(ctx)
	if err != nil {
		return credentials.Value{}, fmt.Errorf("cannot get AWS credentials: %s", withoutSecrets(err))
	}
	return credentials.Value{
		AccessKeyID: keys.AccessKeyID, SecretAccessKey: keys.SecretAccessKey, SessionToken: keys.SessionToken,
		SignerType: credentials.SignatureV4,
	}, nil
}

// withoutSecrets leaves out what a process has printed and what a server has
// said, since either may hold a key.
func withoutSecrets(err error) string {
	if _, ofProcess := errors.AsType[*processcreds.ProviderError](err); ofProcess {
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			return "the profile's credential_process failed: " + exit.String()
		}
		return "the profile's credential_process did not print JSON with Version 1, AccessKeyId and SecretAccessKey"
	}
	operation, asked := errors.AsType[*smithy.OperationError](err)
	if answer, answered := errors.AsType[smithy.APIError](err); asked && answered {
		return printable(fmt.Sprintf("%s refused %s (%s)", operation.Service(), operation.Operation(), answer.ErrorCode()))
	}
	return printable(err.Error())
}
