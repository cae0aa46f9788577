import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CloudFormationClient, DescribeStackResourcesCommand } from "@aws-sdk/client-cloudformation";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { findStack } from "../../shared/cloud/connect.ts";
import { startRecorder } from "../helpers/aws-recorder.ts";
import { cdk } from "./cdk.ts";
import { startEmulator } from "./emulator.ts";

/** The IP address at which the emulator's Lambdas reach this machine's loopback. It differs where they run in Docker. */
export const HOST = process.env.CROSSCOT_TEST_HOST ?? "127.0.0.1";

/** Emulators check no signature, so two plain requests save a dependency on Lambda's client. */
async function setEndpoint(functionName, endpoint) {
  const url = `${process.env.AWS_ENDPOINT_URL}/2015-03-31/functions/${functionName}/configuration`;
  const headers = { authorization: "AWS4-HMAC-SHA256 Credential=test/20270101/us-east-1/lambda/aws4_request" };
  const { Variables } = (await (await fetch(url, { headers })).json()).Environment;
  const body = JSON.stringify({ Environment: { Variables: { ...Variables, AWS_ENDPOINT_URL: endpoint } } });
  const answer = await fetch(url, { method: "PUT", headers, body });
  if (!answer.ok) throw new Error(await answer.text());
}

/** Bootstraps and deploys with the real CDK CLI. If `recorded`, each function's AWS calls go through a recorder. */
export async function deploy({ recorded = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "crosscot-stack-"));
  const stopEmulator = await startEmulator(folder);
  const recorders = [];
  const stop = async () => {
    for (const recorder of recorders) recorder.close();
    await stopEmulator();
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    const suffix = randomUUID().slice(0, 8);
    const name = `Test-${suffix}`;
    const sources = `s3://sources-${suffix}/shared`;
    await new S3Client().send(new CreateBucketCommand({ Bucket: `sources-${suffix}` }));
    const options = { stack: name, architecture: process.arch === "arm64" ? "arm64" : "x86_64", read: sources };
    const context = Object.entries(options).flatMap(([option, value]) => ["-c", `${option}=${value}`]);
    await cdk(folder, ["bootstrap", ...context]);
    await cdk(folder, ["deploy", "--require-approval", "never", ...context]);

    const template = JSON.parse(readFileSync(join(folder, "cdk.out", `${name}.template.json`), "utf8"));
    const listed = await new CloudFormationClient().send(new DescribeStackResourcesCommand({ StackName: name }));
    const physicalIds = Object.fromEntries(
      listed.StackResources.map((resource) => [resource.LogicalResourceId, resource.PhysicalResourceId]),
    );
    const stack = await findStack(name);
    const deployed = { stack, sources, template, physicalIds, calls: [], faultOf: (_call) => undefined, stop };
    for (const [id, { Type }] of Object.entries(template.Resources)) {
      if (!recorded || Type !== "AWS::Lambda::Function") continue;
      const endpointOf = () => process.env.AWS_ENDPOINT_URL;
      recorders.push(await startRecorder(id, deployed.calls, endpointOf, (call) => deployed.faultOf(call)));
      await setEndpoint(physicalIds[id], `http://${HOST}:${recorders.at(-1).port}`);
    }
    return deployed;
  } catch (error) {
    await stop();
    throw error;
  }
}
