# The tools, resources and prompts that the official conformance suite asks for by name.
name: conformance
version: 1.0.0
roots:
  files: ./files

tools:
  - name: test_simple_text
    description: Gives a line of text.
    command: [printf, This is a simple text response for testing.]
  - name: test_image_content
    description: Gives an image.
    command: [cp, "{{@root.files}}/pixel.png", "{{@scratch}}"]
    attach: ["*.png"]
  - name: test_error_handling
    description: Always fails.
    command: ["false"]
  - name: test_audio_content
    description: Gives a sound.
    handler: ./handlers.ts#audio
  - name: test_embedded_resource
    description: Gives an embedded resource.
    handler: ./handlers.ts#embeddedResource
  - name: test_multiple_content_types
    description: Gives text, an image and a resource.
    handler: ./handlers.ts#mixedContent
  - name: test_tool_with_progress
    description: Reports its progress.
    handler: ./handlers.ts#withProgress
  - name: test_logging_tool
    description: Sends no log message.
    handler: ./handlers.ts#withProgress

  - name: test_sampling
    description: Asks the client's model.
    inputSchema: { type: object, properties: { prompt: { type: string } }, required: [prompt] }
    handler: ./handlers.ts#askModel
  - name: test_missing_capability
    description: Asks the client's model, whether or not the client can.
    handler: ./handlers.ts#askModel
  - name: test_input_required_result_sampling
    description: Asks the client's model.
    handler: ./handlers.ts#askModel
  - name: test_elicitation
    description: Asks for a user name and an address.
    inputSchema: { type: object, properties: { message: { type: string } }, required: [message] }
    handler: ./handlers.ts#askAccount
  - name: test_elicitation_sep1034_defaults
    description: Shows a form with defaults.
    handler: ./handlers.ts#askWithDefaults
  - name: test_elicitation_sep1330_enums
    description: Shows a form with each kind of choice.
    handler: ./handlers.ts#askChoices
  - name: test_streaming_elicitation
    description: Asks for a name.
    handler: ./handlers.ts#askName
  - name: test_input_required_result_elicitation
    description: Asks for a name.
    handler: ./handlers.ts#askName
  - name: test_input_required_result_list_roots
    description: Asks for the client's roots.
    handler: ./handlers.ts#askRoots
  - name: test_input_required_result_request_state
    description: Asks for a yes or no.
    handler: ./handlers.ts#askOk
  - name: test_input_required_result_tampered_state
    description: Runs only once it is confirmed.
    command: [printf, confirmed]
    confirm: true
  - name: test_input_required_result_multiple_inputs
    description: Asks three things at once.
    handler: ./handlers.ts#askEverything
  - name: test_input_required_result_multi_round
    description: Asks two things, one after the other.
    handler: ./handlers.ts#askTwice
  - name: test_input_required_result_capabilities
    description: Asks only what the client can answer.
    handler: ./handlers.ts#askWhatIsPossible

resources:
  - name: static-text
    uri: test://static-text
    description: A fixed text.
    text: This is the content of the static text resource.
  - name: static-binary
    uri: test://static-binary
    description: An image.
    root: files
    file: pixel.png
  - name: template
    uri: test://template/{id}/data
    description: The data for an id.
    mimeType: application/json
    text: '{"id":"{{id}}","templateTest":true,"data":"Data for ID: {{id}}"}'
  - name: watched
    uri: test://watched-resource
    description: A file to subscribe to.
    root: files
    file: pixel.png
  - name: example
    uri: test://example-resource
    description: A text to embed in a prompt.
    text: Embedded resource content for testing.

prompts:
  - name: test_simple_prompt
    description: A fixed text.
    text: This is a simple prompt for testing.
  - name: test_prompt_with_arguments
    description: A text with two arguments.
    arguments:
      - { name: arg1, required: true }
      - { name: arg2, required: true }
    text: "Prompt with arguments: arg1='{{arg1}}', arg2='{{arg2}}'"
  - name: test_prompt_with_embedded_resource
    description: Embeds a resource.
    arguments:
      - { name: resourceUri, required: true }
    messages:
      - resource: "{{resourceUri}}"
      - text: Please process the embedded resource above.
  - name: test_prompt_with_image
    description: Embeds an image.
    messages:
      - resource: test://static-binary
      - text: Please analyze the image above.
  - name: test_input_required_result_prompt
    description: Asks for its context.
    handler: ./handlers.ts#promptWithContext
