// One photo from the camera.

import { targetOf } from "./elements.js";
import { asJpeg } from "./shrink.js";

const dialog = document.querySelector("dialog");
const video = dialog.querySelector("video");

/** A file, or null if the student cancels. It is never mirrored: that would reverse a written note. */
export async function takePhoto() {
  const wanted = { facingMode: "environment", width: { ideal: 1440 } };
  const stream = (video.srcObject = await navigator.mediaDevices.getUserMedia({ video: wanted }));
  try {
    dialog.showModal();
    const isTaken = await new Promise((resolve) => {
      dialog.oncancel = () => resolve(false);
      dialog.onclick = (event) => {
        const target = targetOf(event);
        if (target.matches("button") && (video.videoWidth || !target.value)) resolve(Boolean(target.value));
      };
    });
    return isTaken ? new File([await asJpeg(video, video.videoWidth, video.videoHeight)], "camera.jpg") : null;
  } finally {
    stream.getTracks().forEach((track) => track.stop());
    video.srcObject = null;
    dialog.close();
  }
}

/** It needs no permission. Android offers its camera only to a file input that has `capture`. */
export function askCameraApp(onFiles) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: "image/*" });
  input.setAttribute("capture", "environment");
  input.onchange = () => onFiles([...input.files]);
  input.click();
}
