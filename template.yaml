AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Houdi's brain. Its hands are runners that poll from your own machines.

Parameters:
  RunnerName:
    Type: String
    Default: principal
    AllowedPattern: "^[a-z][a-z0-9-]{0,29}$"
    Description: The name of the first runner.
  Architecture:
    Type: String
    Default: x86_64
    AllowedValues: [x86_64, arm64]
    Description: That of the machine which builds the image.
  LogRetentionDays:
    Type: Number
    Default: 14
    AllowedValues: [1, 3, 7, 14, 30, 90, 365]
  AlarmEmail:
    Type: String
    Default: none
    AllowedPattern: "^(none|[^@ ]+@[^@ ]+)$"
    Description: Who is mailed when an alarm goes off, once they confirm the subscription.
  SnapStart:
    Type: String
    Default: None
    AllowedValues: [None, PublishedVersions]
    Description: PublishedVersions starts the webhook and the brain from a snapshot. It is billed while idle.
  Data:
    Type: String
    Default: create
    AllowedValues: [create, reuse]
    Description: Use reuse for the table and bucket that a deleted stack of this name left. Never change it later.
  Concurrency:
    Type: String
    Default: free
    AllowedValues: [free, capped]
    Description: Use capped where Lambda allows only 10 executions at once, so that the queues leave the webhook two.

Conditions:
  CapsQueues: !Equals [!Ref Concurrency, capped]
  CreatesData: !Equals [!Ref Data, create]
  MailsAlarms: !Not [!Equals [!Ref AlarmEmail, none]]

Globals:
  Function:
    Architectures: [!Ref Architecture]
    MemorySize: 1024
    Environment:
      Variables:
        HOUDI_STACK: !Ref AWS::StackName
        HOUDI_BUCKET: !Sub "${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"
        HOUDI_QUEUE_URL_PREFIX: !Sub "https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/${AWS::StackName}-"
        HOUDI_RUNNER_NAME: !Ref RunnerName
        # Every other setting, secrets included, is a parameter under this path.
        HOUDI_SSM_PATH: !Sub "/houdi/${AWS::StackName}"

Resources:
  # The table and the bucket outlive the stack, so everything refers to them by name.
  Table:
    Type: AWS::DynamoDB::Table
    Condition: CreatesData
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Ref AWS::StackName
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      TimeToLiveSpecification: { AttributeName: expires_at, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  Files:
    Type: AWS::S3::Bucket
    Condition: CreatesData
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketName: !Sub "${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 }
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - { Id: temporary, Prefix: tmp/, ExpirationInDays: 7, Status: Enabled }

  FilesOnlyOverTls:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !If [CreatesData, !Ref Files, !Sub "${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource:
              - !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"
              - !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/*"
            Condition: { Bool: { aws:SecureTransport: "false" } }

  # Lambda demands a visibility timeout above the function's own. The brain shortens it to a minute, which it renews
  # while it lives, and a handler that fails hands its message back within seconds.
  InboxDead:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-dead-inbox.fifo"
      FifoQueue: true
      MessageRetentionPeriod: 1209600
  Inbox:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-inbox.fifo"
      FifoQueue: true
      DeduplicationScope: messageGroup
      FifoThroughputLimit: perMessageGroupId
      VisibilityTimeout: 360
      RedrivePolicy: { deadLetterTargetArn: !GetAtt InboxDead.Arn, maxReceiveCount: 8 }

  TimersDead:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-dead-timers"
      MessageRetentionPeriod: 1209600
  Timers:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-timers"
      VisibilityTimeout: 120
      RedrivePolicy: { deadLetterTargetArn: !GetAtt TimersDead.Arn, maxReceiveCount: 8 }

  ResultsDead:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-dead-results"
      MessageRetentionPeriod: 1209600
  Results:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-results"
      VisibilityTimeout: 360
      MessageRetentionPeriod: 1209600
      RedrivePolicy: { deadLetterTargetArn: !GetAtt ResultsDead.Arn, maxReceiveCount: 8 }

  JobsDead:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-dead-jobs-${RunnerName}"
      MessageRetentionPeriod: 1209600
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-jobs-${RunnerName}"
      VisibilityTimeout: 10
      RedrivePolicy: { deadLetterTargetArn: !GetAtt JobsDead.Arn, maxReceiveCount: 8 }

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: { ThrottlingRateLimit: 50, ThrottlingBurstLimit: 200 }

  # SAM publishes a version when the image's name changes, but not when a parameter does: hence each DockerTag.
  WebhookLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
  Webhook:
    Type: AWS::Serverless::Function
    Metadata:
      Dockerfile: functions/Dockerfile
      DockerContext: .
      DockerTag: !Sub "${RunnerName}-${SnapStart}"
    Properties:
      PackageType: Image
      ImageConfig: { Command: [houdi_functions.webhook.handler] }
      Timeout: 29
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      VersionDeletionPolicy: Delete
      SnapStart: { ApplyOn: !Ref SnapStart }
      LoggingConfig: { LogGroup: !Ref WebhookLogs }
      Events:
        Http:
          Type: HttpApi
          Properties: { ApiId: !Ref Api }
        # Lambda deactivates an image that nobody has invoked for weeks, and then rejects the next call.
        Daily:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: rate(1 day)
            OmitName: true
            Input: >-
              {"version": "2.0", "routeKey": "$default", "rawPath": "/health", "headers": {},
              "requestContext": {"http": {"method": "GET", "path": "/health", "sourceIp": "127.0.0.1"}}}
      Role: !GetAtt WebhookRole.Arn
  # The roles are written out, because those that SAM makes may receive from and delete in any queue of the account.
  WebhookRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }]
      Policies:
        - PolicyName: webhook
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt WebhookLogs.Arn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:UpdateItem]
                Resource: !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}"
              - Effect: Allow
                Action: [sqs:SendMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Inbox.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Timers.Arn
              - Effect: Allow # To sign the addresses of files.
                Action: s3:GetObject
                Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/tmp/*"
              - Effect: Allow
                Action: ssm:GetParametersByPath
                Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/houdi/${AWS::StackName}"

  # Apart from the webhook, which anyone can call: it may delete items, take uploads and read the memory's index.
  ConsoleLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
  Console:
    Type: AWS::Serverless::Function
    Metadata:
      Dockerfile: functions/Dockerfile
      DockerContext: .
      DockerTag: !Sub "${RunnerName}-${SnapStart}"
    Properties:
      PackageType: Image
      ImageConfig: { Command: [houdi_functions.console.handler] }
      Timeout: 29
      LoggingConfig: { LogGroup: !Ref ConsoleLogs }
      Events:
        Home:
          Type: HttpApi
          Properties: { ApiId: !Ref Api, Path: /console, Method: ANY }
        Pages:
          Type: HttpApi
          Properties: { ApiId: !Ref Api, Path: "/console/{proxy+}", Method: ANY }
        Assets:
          Type: HttpApi
          Properties: { ApiId: !Ref Api, Path: "/console-assets/{proxy+}", Method: GET }
        Weekly: # It is needed most after weeks of not being opened, so it too is kept active.
          Type: ScheduleV2
          Properties:
            ScheduleExpression: rate(7 days)
            OmitName: true
            Input: >-
              {"version": "2.0", "routeKey": "$default", "rawPath": "/console", "headers": {},
              "requestContext": {"http": {"method": "GET", "path": "/console", "sourceIp": "127.0.0.1"}}}
      Role: !GetAtt ConsoleRole.Arn
  ConsoleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }]
      Policies:
        - PolicyName: console
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt ConsoleLogs.Arn
              - Effect: Allow
                Action:
                  [dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:DeleteItem]
                Resource: !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}"
              - Effect: Allow
                Action: [sqs:SendMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Inbox.Arn
              - Effect: Allow
                Action: s3:GetObject
                Resource:
                  - !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/tmp/*"
                  - !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/memory/*"
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/tmp/console/*"
              - Effect: Allow # To tell an expired file from a forbidden one.
                Action: s3:ListBucket
                Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"
              - Effect: Allow
                Action: ssm:GetParametersByPath
                Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/houdi/${AWS::StackName}"

  BrainLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
  Brain:
    Type: AWS::Serverless::Function
    Metadata:
      Dockerfile: functions/Dockerfile
      DockerContext: .
      DockerTag: !Sub "${RunnerName}-${SnapStart}"
    Properties:
      PackageType: Image
      ImageConfig: { Command: [houdi_functions.brain.handler] }
      Timeout: 330
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      VersionDeletionPolicy: Delete
      SnapStart: { ApplyOn: !Ref SnapStart }
      # Brain, queue, clock, queue, brain is a loop by design: a repeating timer would be cut off at 16 hops.
      # Turns have a step limit, and timers a shortest interval.
      RecursiveLoop: Allow
      LoggingConfig: { LogGroup: !Ref BrainLogs }
      Environment:
        Variables:
          # For the links that it gives out. The webhook cannot have it too, since the API depends on the webhook.
          HOUDI_BRIDGE_URL: !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}"
      Events:
        Inbox:
          Type: SQS
          Properties:
            Queue: !GetAtt Inbox.Arn
            ScalingConfig: !If [CapsQueues, { MaximumConcurrency: 3 }, !Ref AWS::NoValue]
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
        Results:
          Type: SQS
          Properties:
            Queue: !GetAtt Results.Arn
            ScalingConfig: !If [CapsQueues, { MaximumConcurrency: 2 }, !Ref AWS::NoValue]
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
      Role: !GetAtt BrainRole.Arn
  BrainRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }]
      Policies:
        - PolicyName: brain
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt BrainLogs.Arn
              - Effect: Allow
                Action:
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                  - dynamodb:ConditionCheckItem
                Resource: !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}"
              - Effect: Allow
                Action: sqs:SendMessage
                Resource:
                  - !GetAtt Inbox.Arn
                  - !GetAtt Timers.Arn
                  - !Sub "arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${AWS::StackName}-jobs-*"
              - Effect: Allow
                Action: sqs:GetQueueAttributes
                Resource: !Sub "arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${AWS::StackName}-*"
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility]
                Resource: [!GetAtt Inbox.Arn, !GetAtt Results.Arn]
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
                Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/*"
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"
              - Effect: Allow
                Action: ssm:GetParametersByPath
                Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/houdi/${AWS::StackName}"

  ClockLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
  Clock:
    Type: AWS::Serverless::Function
    Metadata:
      Dockerfile: functions/Dockerfile
      DockerContext: .
      DockerTag: !Sub "${RunnerName}-${SnapStart}"
    Properties:
      PackageType: Image
      ImageConfig: { Command: [houdi_functions.clock.handler] }
      Timeout: 55
      MemorySize: 512
      RecursiveLoop: Allow
      LoggingConfig: { LogGroup: !Ref ClockLogs }
      Environment:
        Variables:
          HOUDI_SSM_PATH: "" # The clock only moves rows, and needs no secret.
      Events:
        Timers:
          Type: SQS
          Properties:
            Queue: !GetAtt Timers.Arn
            ScalingConfig: !If [CapsQueues, { MaximumConcurrency: 2 }, !Ref AWS::NoValue]
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
        Minute:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: rate(1 minute)
            OmitName: true # SAM's own name is the same in every stack.
            RetryPolicy: { MaximumRetryAttempts: 0 }
      Role: !GetAtt ClockRole.Arn
  ClockRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }]
      Policies:
        - PolicyName: clock
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt ClockLogs.Arn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}"
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt Inbox.Arn, !GetAtt Timers.Arn]
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt Timers.Arn

  RunnerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: All that the first runner can reach.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility]
            Resource: !GetAtt Jobs.Arn
          - Effect: Allow
            Action: sqs:SendMessage
            Resource: !GetAtt Results.Arn
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject]
            Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/tmp/runners/${RunnerName}/*"
          - Effect: Allow
            Action: s3:GetObject
            Resource:
              - !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/control/${RunnerName}/*"
              - !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}/tmp/control/${RunnerName}/*"
          - Effect: Allow # To tell a missing blob from a forbidden one.
            Action: s3:ListBucket
            Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"
            Condition:
              StringLike:
                s3:prefix:
                  - !Sub "control/${RunnerName}/*"
                  - !Sub "tmp/control/${RunnerName}/*"
                  - !Sub "tmp/runners/${RunnerName}/*"

  # `houdi deploy` makes its access key, which therefore never passes through CloudFormation.
  RunnerUser:
    Type: AWS::IAM::User
    Properties:
      ManagedPolicyArns: [!Ref RunnerPolicy]

  Alarms:
    Type: AWS::SNS::Topic
  AlarmsByMail:
    Type: AWS::SNS::Subscription
    Condition: MailsAlarms
    Properties:
      TopicArn: !Ref Alarms
      Protocol: email
      Endpoint: !Ref AlarmEmail

  # Each alarm is billed monthly, so there are three. A wake needs none for its dead letters: the store still has its
  # event, and its failures are faults. A brain that cannot even start shows as dead heartbeats and an ageing inbox.
  ResultsDeadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Hay mensajes que fallaron en todos sus intentos. Ejecuta houdi doctor.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{ Name: QueueName, Value: !GetAtt ResultsDead.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  ErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Houdi falla. Revisa sus registros en CloudWatch.
      AlarmActions: [!Ref Alarms]
      # Not Lambda's own Errors, which leave out the failures of a batch that reports them.
      Namespace: Houdi
      MetricName: Faults
      Dimensions: [{ Name: service, Value: !Ref AWS::StackName }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 2
      TreatMissingData: notBreaching

  InboxAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Hay mensajes que esperan desde hace 10 minutos. Ejecuta houdi doctor.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{ Name: QueueName, Value: !GetAtt Inbox.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      TreatMissingData: notBreaching

Outputs:
  Url:
    Description: HOUDI_BRIDGE_URL, and the base of the webhooks.
    Value: !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}"
  Bucket:
    Description: HOUDI_BUCKET
    Value: !Sub "${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"
  QueueUrlPrefix:
    Description: HOUDI_QUEUE_URL_PREFIX
    Value: !Sub "https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/${AWS::StackName}-"
  RunnerPolicy:
    Value: !Ref RunnerPolicy
  RunnerUser:
    Description: The IAM user whose access key the first runner holds.
    Value: !Ref RunnerUser
  AlarmTopic:
    Value: !Ref Alarms
