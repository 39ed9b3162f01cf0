// A button that paints an SVG picture at twice its size and saves it as PNG.

const LONGEST_SIDE = 8000;

export default function ({ parentElement, data }) {
  parentElement.querySelector("button").onclick = async () => {
    const image = new Image();
    image.src = URL.createObjectURL(new Blob([data.svg], { type: "image/svg+xml" }));
    await image.decode();
    const scale = Math.min(2, LONGEST_SIDE / Math.max(image.width, image.height));
    const canvas = Object.assign(document.createElement("canvas"), { width: image.width * scale, height: image.height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    Object.assign(document.createElement("a"), { href: canvas.toDataURL("image/png"), download: data.name }).click();
  };
}
