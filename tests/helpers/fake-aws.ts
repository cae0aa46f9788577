import { once } from "node:events";
import { CreateTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import dynalite from "dynalite";
import { buildApp } from "fauxqs";
import { DUMMY_ENV } from "./dummy-env.ts";

/**
 * Starts S3, SQS and DynamoDB fakes on loopback, with one bucket and one table, and points this process (and those
 * it starts) at them. Call it once a test file, before the first AWS call: clients keep their first endpoint.
 */
export async function startFakeAws() {
  const s3AndSqs = buildApp({ logger: false, host: "127.0.0.1" });
  const endpoint = await s3AndSqs.listen({ host: "127.0.0.1", port: 0 });
  const dynamo = dynalite({ createTableMs: 0 }).listen(0, "127.0.0.1");
  await once(dynamo, "listening");
  const dynamoEndpoint = `http://127.0.0.1:${dynamo.address().port}`;
  Object.assign(process.env, DUMMY_ENV, { AWS_ENDPOINT_URL: endpoint, AWS_ENDPOINT_URL_DYNAMODB: dynamoEndpoint });

  await new S3Client().send(new CreateBucketCommand({ Bucket: "test-bucket" }));
  await new DynamoDBClient().send(
    new CreateTableCommand({
      TableName: "test-table",
      KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
      AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
      BillingMode: "PAY_PER_REQUEST",
    }),
  );
  return {
    endpoint,
    endpointOf: (service) => (service === "dynamodb" ? dynamoEndpoint : endpoint),
    bucket: "s3://test-bucket",
    table: "test-table",
    async stop() {
      dynamo.closeAllConnections();
      s3AndSqs.server.closeAllConnections();
      await Promise.all([s3AndSqs.close(), new Promise((resolve) => dynamo.close(resolve))]);
    },
  };
}
