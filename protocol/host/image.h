// A result that holds a picture has it first, as a PNG in base64 under this key. MCP gets it as image
// content.
#ifndef PROTOCOL_HOST_IMAGE_H
#define PROTOCOL_HOST_IMAGE_H

#define IMAGE_KEY "png"

#endif
