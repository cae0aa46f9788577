/** Under these, no test or benchmark finds a real key or account, and no tool reports home. */
export const DUMMY_ENV = {
  AWS_ACCESS_KEY_ID: "test",
  AWS_SECRET_ACCESS_KEY: "test",
  AWS_REGION: "us-east-1",
  AWS_EC2_METADATA_DISABLED: "true",
  CDK_DISABLE_CLI_TELEMETRY: "true",
  CDK_DISABLE_VERSION_CHECK: "true",
  HF_HUB_DISABLE_TELEMETRY: "1",
  OPENAI_API_KEY: "dummy-openai-key",
};
