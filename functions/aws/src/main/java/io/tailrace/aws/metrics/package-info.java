/** Metrics in CloudWatch's embedded format. */
package io.tailrace.aws.metrics;
